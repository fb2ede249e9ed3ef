from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from core.models import User
from procurement.models.purchases import Purchase


class OpenDataset(models.Model):
    """A public set that the purchase tops up, with the review of its licence."""

    class Verdict(models.TextChoices):
        CLEARED = "cleared", "Cleared"
        CONDITIONAL = "conditional", "Cleared with conditions"
        REJECTED = "rejected", "Not to be used"

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="open_datasets")
    name = models.CharField(max_length=200)
    #: Blank, like all that follows, until the set is reviewed.
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    licence = models.TextField(blank=True)
    note = models.TextField(blank=True)
    #: How its robots and tasks differ from the buyer's.
    mismatch = models.TextField(blank=True)
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)
    revision = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint("purchase", Lower("name"), name="open_dataset_once"),
            models.CheckConstraint(
                name="licence_reviewed_by_somebody",
                condition=Q(verdict="", reviewed_by=None, reviewed_at=None)
                | ~Q(verdict="") & ~Q(reviewed_by=None) & ~Q(reviewed_at=None),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def tone(self) -> str:
        return {"": "idle", "cleared": "good", "conditional": "warn"}.get(self.verdict, "bad")
