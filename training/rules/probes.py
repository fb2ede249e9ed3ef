"""What a probe of a delivery found, as it is stored and shown."""

import math
from dataclasses import dataclass
from typing import Self

from inspection.episodes import Json
from inspection.probe import ProbeFinding, compared
from pilots.rules.effects import TONES
from sheets.words import some
from training.rules.labels import with_kind

#: The chart runs from a quarter of the error to four times it.
WIDEST_RATIO = 4


@dataclass(frozen=True)
class ProbeResult:
    #: Of all the delivery's episodes. None without a baseline.
    whole: ProbeFinding | None
    #: By "batch", "operator", "rig" and "site", where the delivery has several.
    parts: dict[str, list[ProbeFinding]]
    #: How many episodes it had to draw from.
    episodes: int
    notes: list[str]

    @property
    def tables(self) -> list[tuple[str, list[ProbeFinding], str]]:
        """Each kind of part, its findings, and whether they differ."""
        return [(kind, found, compared(found, kind)) for kind, found in sorted(self.parts.items())]

    @property
    def comparisons(self) -> dict[str, str]:
        return {kind: sentence for kind, _, sentence in self.tables}

    @property
    def harmful(self) -> list[str]:
        return [
            with_kind(kind, each.name)
            for kind, found in sorted(self.parts.items())
            for each in found
            if each.verdict == "hurts"
        ]

    @property
    def warning(self) -> str:
        """A bad rig can hide in a good whole, so this goes wherever the whole is shown."""
        names = self.harmful
        return f"{some(names)} hurt{'s' * (len(names) == 1)}" if names else ""

    @property
    def sentence(self) -> str:
        return "; ".join(filter(None, [self.whole.sentence if self.whole else "", self.warning]))

    @property
    def every_note(self) -> list[str]:
        found = [self.whole] if self.whole else [f for rows in self.parts.values() for f in rows]
        return list(dict.fromkeys([*self.notes, *(note for f in found for note in f.notes)]))[:10]

    def to_json(self) -> Json:
        return {
            "whole": self.whole and self.whole.to_json(),
            "parts": {kind: [f.to_json() for f in found] for kind, found in self.parts.items()},
            "episodes": self.episodes,
            "notes": self.notes,
        }

    @classmethod
    def from_json(cls, document: Json) -> Self:
        whole, read = document["whole"], ProbeFinding.from_json
        parts = {kind: list(map(read, found)) for kind, found in document["parts"].items()}
        return cls(whole and read(whole), parts, document["episodes"], document["notes"])


def tone(finding: ProbeFinding) -> str:
    return "idle" if finding.abstained else TONES[finding.verdict]


def place(change: float, width: int) -> float:
    """Along a logarithmic axis with no change in its middle, so that half mirrors double."""
    ratio = min(max(1 + change, 1 / WIDEST_RATIO), WIDEST_RATIO)
    return width / 2 * (1 + math.log(ratio, WIDEST_RATIO))
