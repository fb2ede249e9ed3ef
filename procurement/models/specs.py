from functools import cached_property

from django.db import models
from django.utils import timezone

from core.models import AppendOnlyModel, User
from procurement.models.purchases import Amendment, Purchase
from procurement.rules.spec import Spec


class SpecDraft(models.Model):
    """The working copy. It outlives publishing, and is where the next version starts."""

    purchase = models.OneToOneField(Purchase, models.PROTECT, related_name="spec_draft")
    content = models.JSONField()
    revision = models.PositiveIntegerField(default=1)
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return "Draft"

    @property
    def document(self) -> Spec:
        return Spec.model_validate(self.content)


class SpecVersion(AppendOnlyModel):
    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="spec_versions")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    reason = models.TextField(blank=True)
    #: None for the first version, and for a correction of wording.
    amendment = models.OneToOneField(Amendment, models.PROTECT, null=True, related_name="+")
    published_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    published_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["purchase_id", "number"]
        constraints = [models.UniqueConstraint(name="spec_number", fields=["purchase", "number"])]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @cached_property
    def document(self) -> Spec:
        return Spec.model_validate(self.content)
