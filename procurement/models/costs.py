from django.db import models
from django.utils import timezone

from core.models import AppendOnlyModel, User
from procurement.models.offers import Offer
from procurement.models.purchases import Purchase


class CostPlanVersion(AppendOnlyModel):
    """A `CostPlan`. The latest is in force; without any, the defaults are."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="cost_plans")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["purchase_id", "number"]
        constraints = [
            models.UniqueConstraint(name="cost_plan_number", fields=["purchase", "number"])
        ]

    def __str__(self) -> str:
        return f"Cost assumptions, version {self.number}"


class CostAdjustmentVersion(AppendOnlyModel):
    """A `CostAdjustment`. The latest is in force."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="cost_adjustments")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    #: Required, since an adjustment changes how one offer compares with the others.
    reason = models.TextField()
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["offer_id", "number"]
        constraints = [
            models.UniqueConstraint(name="cost_adjustment_number", fields=["offer", "number"])
        ]

    def __str__(self) -> str:
        return f"Cost adjustment, version {self.number}"
