"""An episode's faults as lanes of marks over its length, one lane for each check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pilots.rules.plots import Band

MOST_BUTTONS = 3
#: The signals are thinned, which can part two stretches that follow each other directly.
NARROWEST_GAP = 2


@dataclass(frozen=True)
class Lane:
    check: str
    outcome: str
    marks: list[Band]

    @property
    def listed(self) -> list[Band]:
        """Those with a button of their own. Beyond that, one button steps through the rest."""
        return self.marks if len(self.marks) <= MOST_BUTTONS else self.marks[:1]


def lanes(bands: Sequence[Band]) -> list[Lane]:
    """Failures first. `bands` are in order of time, and those that would overlap become one."""
    found: dict[str, Lane] = {}
    for band in bands:
        marks = found.setdefault(band.check, Lane(band.check, band.outcome, [])).marks
        if marks and float(band.x) <= _right(marks[-1]) + NARROWEST_GAP:
            last = marks[-1]
            width = max(_right(last), _right(band)) - float(last.x)
            marks[-1] = replace(last, width=f"{width:.1f}", end_s=max(last.end_s, band.end_s))
        else:
            marks.append(band)
    return sorted(found.values(), key=lambda lane: lane.outcome != "fail")


def _right(band: Band) -> float:
    return float(band.x) + float(band.width)
