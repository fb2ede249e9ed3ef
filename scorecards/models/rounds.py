from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core import canonical
from core.models import AppendOnlyModel, User
from procurement.models import Offer, Purchase
from scorecards.rules.marks import Mark


class Round(models.Model):
    """Offers and scorers, fixed at the start. Its marks open together, when the last is in."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="scoring_rounds")
    number = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    reminded_at = models.DateTimeField(null=True)
    opened_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="scoring_round_number", fields=["purchase", "number"])
        ]

    def __str__(self) -> str:
        return f"Round {self.number}"

    @property
    def is_blind(self) -> bool:
        return self.opened_at is None


class ScorecardManager(models.Manager["Scorecard"]):
    def get_queryset(self) -> models.QuerySet["Scorecard"]:
        return super().get_queryset().select_related("round", "scorer", "deputy", "submission")


class Scorecard(models.Model):
    """One scorer's marks on one offer in one round."""

    class State(models.TextChoices):
        ACTIVE = "active", "In the round"
        REPLACED = "replaced", "Scorer replaced"
        DROPPED = "dropped", "Offer dropped"

    round = models.ForeignKey(Round, models.PROTECT, related_name="scorecards")
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="scorecards")
    scorer = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: Keys of the criteria to mark. A later round takes only those that have reopened.
    criteria = models.JSONField()
    #: Only the scorer may ever read this, or `revision`, which counts their saves.
    draft = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=0)
    state = models.CharField(max_length=20, choices=State, default=State.ACTIVE)
    recused = models.BooleanField(default=False)
    #: Reconciles these marks in place of a scorer who is away.
    deputy = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = ScorecardManager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="one_scorecard", fields=["round", "offer", "scorer"])
        ]

    def __str__(self) -> str:
        return f"{self.scorer} on {self.offer}"

    @property
    def is_active(self) -> bool:
        return self.state == self.State.ACTIVE

    @property
    def is_submitted(self) -> bool:
        return hasattr(self, "submission")

    @property
    def counts(self) -> bool:
        return self.is_active and not self.recused

    @property
    def reconciler(self) -> User:
        return self.deputy or self.scorer

    @property
    def own_marks(self) -> dict[str, Mark]:
        """Only for a scorecard that came from `access.own_scorecards`."""
        return self.submission.marks if self.is_submitted else _marks(self.draft)

    @property
    def opened_marks(self) -> dict[str, Mark]:
        """The one way to read anybody else's marks. Those of a dropped offer never open."""
        if self.round.is_blind or self.state == self.State.DROPPED or not self.is_submitted:
            return {}
        return self.submission.marks


class Submission(AppendOnlyModel):
    scorecard = models.OneToOneField(Scorecard, models.PROTECT, related_name="submission")
    content = models.JSONField()
    salt = models.CharField(max_length=32)
    submitted_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.scorecard)

    @cached_property
    def marks(self) -> dict[str, Mark]:
        return _marks(self.content)

    @property
    def commitment(self) -> str:
        return canonical.commitment(self.content, self.salt)


class RoundChange(models.Model):
    """A lead's request to drop offers or replace a scorer, which waits for an approver."""

    class State(models.TextChoices):
        ASKED = "asked", "Waits for an approver"
        CONFIRMED = "confirmed", "Confirmed"
        DECLINED = "declined", "Declined"
        LAPSED = "lapsed", "Lapsed"

    round = models.ForeignKey(Round, models.PROTECT, related_name="changes")
    offers = models.ManyToManyField(Offer, related_name="+")
    #: Who leaves. None where the offers are dropped.
    scorer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    replacement = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    #: An imperative: "drop Arcline Robotics from round 1".
    summary = models.TextField()
    reason = models.TextField()
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(max_length=20, choices=State, default=State.ASKED)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    #: A sentence: what happened while it waited.
    lapse_cause = models.TextField(blank=True, db_default="")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                name="round_change_decided_by_somebody",
                condition=Q(state__in=["asked", "lapsed"], decided_by=None)
                | ~Q(state__in=["asked", "lapsed"]) & ~Q(decided_by=None),
            )
        ]

    def __str__(self) -> str:
        return self.summary

    def get_absolute_url(self) -> str:
        return reverse("round_change", args=[self.pk])

    @property
    def is_waiting(self) -> bool:
        return self.state == self.State.ASKED


def _marks(content: dict[str, object]) -> dict[str, Mark]:
    # Sorted, since PostgreSQL does not keep the order of an object's keys.
    return {key: Mark.model_validate(content[key]) for key in sorted(content)}
