from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.models import User
from procurement.models.offers import Offer


class FlagDecision(models.Model):
    """The decision in force on one red flag of one offer. The chain keeps the earlier ones."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="flag_decisions")
    flag = models.CharField(max_length=60)
    confirmed = models.BooleanField()
    reason = models.TextField()
    #: The answers that suggested the flag when it was decided. Blank where none did.
    grounds = models.TextField(blank=True)
    revision = models.PositiveIntegerField(default=1)
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    decided_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="one_decision_a_flag", fields=["offer", "flag"]),
            models.CheckConstraint(name="flag_decision_has_reason", condition=~Q(reason="")),
        ]

    def __str__(self) -> str:
        return f"{self.flag} of {self.offer}"
