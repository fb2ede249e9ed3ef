"""How a delivery's usable episodes are spread over sites, operators and tasks."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from pilots.rules.measured import Measured, meets_throughout
from procurement.rules.spec import Level, Requirement
from sheets.columns import fold
from sheets.words import count

#: The dimension that each requirement counts, or takes the largest share of, by its key.
COUNTS = {f"distinct_{name}s": name for name in ("site", "operator", "task")}
SHARES = {f"largest_{name}_share": name for name in COUNTS.values()}
DIMENSIONS = COUNTS | SHARES
#: What vendors write in place of a name, folded.
PLACEHOLDERS = re.compile(
    "|un(known|specified|defined|assigned)|not(stated|specified|available|known)"
    "|missing|none|null|nan|na|tbd|anonymous|redacted"
)


@dataclass(frozen=True)
class Spread:
    """Of one dimension. Shares are percentages of the hours, or else of the episodes."""

    episodes: int
    names: int
    largest_name: str
    largest_share: Decimal
    unnamed_episodes: int
    unnamed_share: Decimal

    @classmethod
    def from_groups(cls, groups: Iterable[tuple[str, int, int]]) -> Self | None:
        """From each name's episodes and time. "Site A" and "site_a" are one site."""
        episodes: Counter[str] = Counter()
        time: Counter[str] = Counter()
        spellings: dict[str, str] = {}
        for name, number, length in sorted(groups):
            key = "" if PLACEHOLDERS.fullmatch(key := fold(name)) else key
            episodes[key] += number
            time[key] += length
            spellings.setdefault(key, name)
        if not episodes:
            return None
        sizes = time if time.total() else episodes
        named = [key for key in episodes if key]
        largest = max(named, key=sizes.__getitem__, default=None)
        return cls(
            episodes=episodes.total(),
            names=len(named),
            largest_name=spellings[largest] if largest else "",
            largest_share=Decimal(100 * sizes[largest] if largest else 0) / sizes.total(),
            unnamed_episodes=episodes[""],
            unnamed_share=Decimal(100 * sizes[""]) / sizes.total(),
        )


def measure(item: Requirement, spread: Spread) -> Measured:
    """Episodes that name nothing could all be of new names, or all of the largest."""
    dimension, notes = DIMENSIONS[item.key], []
    if item.key in COUNTS:
        unit, least = item.unit, Decimal(spread.names)
        most = least + spread.unnamed_episodes
    else:
        unit, least = "%", spread.largest_share
        most = min(least + spread.unnamed_share, Decimal(100))
        # A task may be a label that reviewers have yet to audit blind.
        if spread.names and dimension != "task":
            notes.append(f"The largest is {spread.largest_name}.")
        if item.unit != "%":
            notes.append("The limit needs the unit %.")
    if spread.unnamed_episodes:
        of = count(spread.episodes, "usable episode")
        notes.append(f"The {dimension} is not named in {spread.unnamed_episodes:,} of {of}.")
    if not spread.names:
        return Measured(requirement=item, unit=unit, note=" ".join(notes))
    is_range = least != most
    return Measured(
        requirement=item,
        value=round(least, 6),
        low=round(least, 6) if is_range else None,
        high=round(most, 6) if is_range else None,
        unit=unit,
        meets_limit=meets_throughout(item, least, most, unit),
        note=" ".join(notes),
    )


def unsettled(measured: Iterable[Measured]) -> list[str]:
    """Required coverage that cannot be told. Leaving a name out must not be a way to pass."""
    return [
        f"{each.requirement.label} cannot be judged. {each.note}"
        for each in measured
        if each.requirement.key in DIMENSIONS
        and each.requirement.level == Level.REQUIRED
        and each.meets_limit is None
    ]
