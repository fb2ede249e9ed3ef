"""The attempts that count, next to one another."""

from collections.abc import Sequence
from dataclasses import dataclass

from pilots.models import Delivery
from pilots.rules import conventions
from pilots.rules.metrics import Metric


@dataclass(frozen=True)
class SideBySide:
    attempts: list[Delivery]
    #: A row for each metric.
    metrics: list[tuple[Metric, ...]]
    #: Name, each attempt's way, and whether they differ.
    conventions: list[tuple[str, list[str], bool]]

    @property
    def differing(self) -> list[str]:
        return [name.lower() for name, _, differs in self.conventions if differs]


def compare(deliveries: Sequence[Delivery]) -> SideBySide | None:
    attempts = [
        each
        for each in deliveries
        if each.kind == Delivery.Kind.PILOT and each.state == Delivery.State.OPEN
    ]
    if len(attempts) < 2:
        return None
    found = [conventions.from_report(each.report) for each in attempts]
    differing = conventions.differing(found)
    return SideBySide(
        attempts,
        list(zip(*(each.result.metrics for each in attempts), strict=True)),
        [
            (name, [ways.get(key, "–") for ways in found], key in differing)
            for key, name in conventions.NAMES.items()
            if any(key in ways for ways in found)
        ],
    )
