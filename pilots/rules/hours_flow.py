"""The steps from the hours that arrived to those that are payable, as a waterfall."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, NamedTuple

from pilots.rules.tally import ESTIMATED, PAUSES, UNVERIFIED, Loss, Tally, hours

Kind = Literal["total", "loss", "gain"]
#: Each unit with its number in an hour, from the largest.
UNITS = (("h", 1), ("min", 60), ("s", 3600))
SMALLEST = Decimal("0.01")


@dataclass(frozen=True)
class Step:
    key: str
    label: str
    kind: Kind
    #: The running total after it, in hours.
    level: Decimal
    episodes: int = 0
    #: The filters of the episode list that find its episodes. None where there are none to find.
    filters: dict[str, str] | None = field(default_factory=dict)
    note: str = ""


class Bar(NamedTuple):
    step: Step
    #: With its sign and unit.
    amount: str
    #: Of the delivered hours.
    share: Decimal
    #: Shares of the widest bar.
    start: Decimal
    width: Decimal


class Repeats(NamedTuple):
    episodes: int
    hours: Decimal


@dataclass(frozen=True)
class HoursFlow:
    steps: tuple[Step, ...]
    delivered: Decimal

    @property
    def is_priced(self) -> bool:
        return self.steps[-1].key == "payable"

    @property
    def bars(self) -> list[Bar]:
        """A change is the difference of two rounded totals, so that the figures shown add up."""
        most = max(step.level for step in self.steps)
        unit, scale = next((each for each in UNITS if self.delivered * each[1] >= 1), UNITS[-1])

        def rounded(level: Decimal) -> Decimal:
            return (level * scale).quantize(SMALLEST, ROUND_HALF_UP)

        found, before = [], Decimal(0)
        for step in self.steps:
            low, high = sorted((Decimal(0) if step.kind == "total" else before, step.level))
            size = rounded(high) - rounded(low)
            sign = {"total": "", "loss": "−", "gain": "+"}[step.kind]
            text = f"{sign}{size:,}" if size or low == high else f"<{SMALLEST}"
            amount, length = f"{text}\N{NO-BREAK SPACE}{unit}", high - low
            found.append(Bar(step, amount, length / self.delivered, low / most, length / most))
            before = step.level
        return found


def to_usable(
    tally: Tally, repeats: Repeats, is_final: bool, most_causes: int | None = None
) -> Iterator[Step]:
    """`is_final` is false while the inspection or the review can still move the yield."""
    level = hours(tally.seconds)
    if repeats.episodes:
        arrived = tally.episodes + repeats.episodes
        yield Step("received", "Received", "total", level + repeats.hours, arrived)
        found = {"outcome": "repeat"}
        yield Step("repeats", "Repeats and copies", "loss", level, repeats.episodes, found)
    # No filter leaves out the repeats alone.
    everything: dict[str, str] | None = None if repeats.episodes else {}
    yield Step("delivered", "Delivered", "total", level, tally.episodes, everything)
    named, rest = _largest(tally.losses, most_causes)
    for loss in named:
        level -= loss.hours
        key = "estimated" if loss.cause == ESTIMATED else "cause"
        yield Step(key, loss.label, "loss", level, loss.episodes, _filters(loss))
    if rest:
        level -= sum(loss.hours for loss in rest)
        episodes = sum(loss.episodes for loss in rest)
        yield Step("cause", "Other causes", "loss", level, episodes, {"outcome": "rejected"})
    level, found = max(level, Decimal(0)), {"outcome": "usable"}
    key, label = ("usable", "Usable") if is_final else ("so_far", "Usable so far")
    yield Step(key, label, "total", level, filters=found)


def to_payable(usable: Decimal, restored: Decimal, payable: Decimal, note: str) -> Iterator[Step]:
    """`restored` is what appeals added after a lot was accepted."""
    if restored:
        yield Step("restored", "Restored on appeal", "gain", usable + restored, filters=None)
    level = usable + restored
    # Below a second, the difference is the rounding of the usable hours.
    if payable - level >= hours(Decimal(1)):
        yield Step("allowed", "Rejected, but paid for", "gain", payable, filters=None, note=note)
        level = payable
    yield Step("payable", "Payable", "total", level, filters=None)


def sent_back() -> Iterator[Step]:
    yield Step("sent_back", "Sent back", "loss", Decimal(0), filters=None)
    yield Step("payable", "Payable", "total", Decimal(0), filters=None)


def _largest(losses: Sequence[Loss], most: int | None) -> tuple[list[Loss], list[Loss]]:
    """Only rejections are gathered, since the episode list finds those together."""
    rejections = [each for each in losses if each.cause not in (ESTIMATED, UNVERIFIED, PAUSES)]
    rest = rejections[most:] if most and len(rejections) > most + 1 else []
    return [each for each in losses if each not in rest], rest


def _filters(loss: Loss) -> dict[str, str] | None:
    if loss.is_filter:
        return {"cause": loss.cause}
    if loss.cause == ESTIMATED:
        return None
    return {"outcome": "unverified" if loss.cause == UNVERIFIED else "rejected"}
