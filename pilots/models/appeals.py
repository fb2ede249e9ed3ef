"""A vendor's appeals against rejected episodes, and what the buyer made of them."""

from decimal import Decimal

from django.db import models
from django.db.models import Case, Q, Value, When
from django.utils import timezone

from core.models import AppendOnlyModel, User
from pilots.models.deliveries import Delivery
from pilots.models.episodes import Episode
from procurement.models import Purchase


class LotAdjustment(AppendOnlyModel):
    """Hours that are added to an accepted lot. The lot's own figures stay as they were accepted."""

    lot = models.ForeignKey(Delivery, models.PROTECT, related_name="adjustments")
    usable_hours = models.DecimalField(max_digits=15, decimal_places=6)
    #: Of episodes that were taken for copies, and so were no part of the lot's raw hours.
    raw_hours = models.DecimalField(max_digits=15, decimal_places=6, default=Decimal(0))
    #: The part of `usable_hours` that a review's sample had taken off episodes nobody looked at.
    estimated_hours = models.DecimalField(max_digits=15, decimal_places=6, default=Decimal(0))
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Adjustment to {self.lot.in_words}"


class AppealState(models.TextChoices):
    WAITING = "waiting", "Waiting"
    UPHELD = "upheld", "Upheld"
    DISMISSED = "dismissed", "Dismissed"
    #: A ruling could change nothing: the episode counts by now, or the delivery no longer does.
    LAPSED = "lapsed", "Lapsed"


class AppealQuerySet(models.QuerySet["Appeal"]):
    def with_state(self) -> "AppealQuerySet":
        """Gives each appeal its `state`, which follows its episode, delivery and purchase."""
        purchase, status = "delivery__offer__purchase__state", Episode.Status
        lapsed = (
            Q(delivery__state__in=[Delivery.State.SENT_BACK, Delivery.State.SUPERSEDED])
            | Q(**{purchase: Purchase.State.CANCELLED})
            | Q(**{purchase: Purchase.State.DECIDED}) & ~Q(delivery__kind=Delivery.Kind.LOT)
            | Q(episode__status=status.USABLE, episode__cause="")
            | Q(episode__checked=status.RETURNED)
        )
        state = Case(
            When(ruling__upheld=True, then=Value(AppealState.UPHELD.value)),
            When(ruling__upheld=False, then=Value(AppealState.DISMISSED.value)),
            When(lapsed, then=Value(AppealState.LAPSED.value)),
            default=Value(AppealState.WAITING.value),
        )
        return self.annotate(state=state)  # type: ignore[no-redef]

    def in_state(self, *states: str) -> "AppealQuerySet":
        return self.with_state().filter(Q(state__in=states))

    def waiting(self) -> "AppealQuerySet":
        return self.in_state(AppealState.WAITING)


class Appeal(AppendOnlyModel):
    """Against one rejection of one episode."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="appeals")
    episode = models.ForeignKey(Episode, models.PROTECT, related_name="appeals")
    #: Why the episode did not count at the time, in the words of the vendor's report.
    cause = models.CharField(max_length=200)
    finding = models.TextField(blank=True)
    #: The vendor's words.
    reason = models.TextField()
    received_on = models.DateField(default=timezone.localdate)
    #: Who entered an appeal that came by mail. None where the vendor used their link.
    entered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    objects = AppealQuerySet.as_manager()
    #: An `AppealState`, on the rows of `with_state`.
    state: str

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Appeal on episode {self.episode.name}"


class AppealRuling(AppendOnlyModel):
    """Final. The vendor reads its reason, and not who gave it."""

    appeal = models.OneToOneField(Appeal, models.PROTECT, primary_key=True, related_name="ruling")
    upheld = models.BooleanField()
    reason = models.TextField()
    #: Where it was upheld after the lot was accepted.
    adjustment = models.ForeignKey(LotAdjustment, models.PROTECT, null=True, related_name="rulings")
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="only_an_upheld_appeal_adjusts", condition=Q(upheld=True) | Q(adjustment=None)
            )
        ]

    def __str__(self) -> str:
        return self.reason
