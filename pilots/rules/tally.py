"""Where a delivery's hours went."""

from decimal import Decimal

from core.documents import Document, Number
from pilots.rules.plan import CHECKS

CAUSES = CHECKS | {"review": "Rejected in review", "ruling": "Rejected by a person"}
#: The cause to which pauses beyond the plan's limit are charged.
PAUSES = "idle"
#: Hours that are not usable, and that no episode's own cause accounts for.
UNVERIFIED, ESTIMATED, OTHERS = "(unverified)", "(estimated)", "(others)"
REMAINDERS = {
    UNVERIFIED: "Unverified",
    ESTIMATED: "Estimated from the review, among episodes not reviewed",
    OTHERS: "Other causes",
}


def hours(seconds: Decimal) -> Decimal:
    return seconds / 3600


class Loss(Document):
    #: A key of `CAUSES` or `REMAINDERS`, or the vendor's own words.
    cause: str
    episodes: int
    seconds: Number

    @property
    def label(self) -> str:
        return (CAUSES | REMAINDERS).get(self.cause) or self.cause or "No cause given"

    @property
    def is_filter(self) -> bool:
        """Whether its episodes can be found by their cause."""
        return bool(self.cause) and self.cause not in REMAINDERS

    @property
    def hours(self) -> Decimal:
        return hours(self.seconds)


class Slice(Document):
    """The episodes of one operator, rig, site or task."""

    name: str
    episodes: int
    seconds: Number
    usable_s: Number

    @property
    def hours(self) -> Decimal:
        return hours(self.seconds)

    @property
    def usable_hours(self) -> Decimal:
        return hours(self.usable_s)

    @property
    def usable_share(self) -> Decimal | None:
        return self.usable_s / self.seconds if self.seconds else None

    @property
    def episodes_an_hour(self) -> Decimal | None:
        return self.episodes / self.hours if self.seconds else None


class Tally(Document):
    """Repeats are counted here alone, and in no other figure."""

    episodes: int = 0
    seconds: Number = Decimal(0)
    repeats: int = 0
    #: Largest first. With the usable time they add up to `seconds`.
    losses: tuple[Loss, ...] = ()
    #: By "operator", "rig", "site" and "task", largest first.
    slices: dict[str, tuple[Slice, ...]] = {}
    #: In pauses, whether or not they count. None where it was measured on no episode.
    idle_s: Number | None = None
    #: What pauses beyond the plan's limit take off episodes that are not rejected.
    long_pause_s: Number = Decimal(0)

    @property
    def lost_hours(self) -> Decimal:
        return hours(sum((loss.seconds for loss in self.losses), Decimal(0)))

    def with_estimate(self, seconds: Decimal) -> "Tally":
        """With the time that a sampled review takes off the episodes that nobody looked at."""
        if not seconds:
            return self
        estimated = Loss(cause=ESTIMATED, episodes=0, seconds=seconds)
        losses = sorted((*self.losses, estimated), key=lambda loss: -loss.seconds)
        return self.model_copy(update={"losses": tuple(losses)})

    @property
    def idle_hours(self) -> Decimal | None:
        return None if self.idle_s is None else hours(self.idle_s)

    @property
    def long_pause_hours(self) -> Decimal:
        return hours(self.long_pause_s)
