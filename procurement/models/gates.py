from datetime import datetime

from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.models import User
from procurement.models.offers import Offer
from procurement.models.purchases import Purchase
from procurement.rules.gates import ROBOT_STREAMS, Result


class GateJudgement(models.Model):
    """The result in force for one gate of one offer. The chain keeps the earlier ones."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="judgements")
    gate = models.PositiveSmallIntegerField()
    result = models.CharField(max_length=20, choices=[(r.value, r.label) for r in Result])
    note = models.TextField(blank=True)
    #: The note goes into the contract, to be checked on each lot.
    is_condition = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=1)
    judged_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    judged_at = models.DateTimeField(default=timezone.now)
    #: Who last said that it stands, after it had become stale.
    reconfirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reconfirmed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["offer_id", "gate"]
        constraints = [
            models.UniqueConstraint(name="one_result_a_gate", fields=["offer", "gate"]),
            models.CheckConstraint(name="ten_gates", condition=Q(gate__range=(1, 10))),
            models.CheckConstraint(
                name="only_a_pass_needs_no_note", condition=Q(result="pass") | ~Q(note="")
            ),
            models.CheckConstraint(
                name="only_robot_streams_go_unclaimed",
                condition=Q(gate=ROBOT_STREAMS) | ~Q(result="not_claimed"),
            ),
        ]

    def __str__(self) -> str:
        return f"Gate {self.gate}: {self.get_result_display()}"

    @property
    def checked_at(self) -> datetime:
        """A change after this can make it stale."""
        return self.reconfirmed_at or self.judged_at


class GateAssignment(models.Model):
    """Lets a member other than a lead judge one gate, for every offer."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="gate_assignments")
    gate = models.PositiveSmallIntegerField()
    person = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["gate"]
        constraints = [
            models.UniqueConstraint(name="one_judge_a_gate", fields=["purchase", "gate"])
        ]

    def __str__(self) -> str:
        return f"Gate {self.gate}: {self.person}"
