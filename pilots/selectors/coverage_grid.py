"""A delivery's usable hours by two of task, site, operator and rig at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil
from typing import NamedTuple

from django.db.models import Sum

from pilots.models import Delivery
from pilots.models.episodes import WORKED
from pilots.rules.tally import Slice, Tally, hours
from pilots.selectors import episodes

#: In the order in which they are offered.
DIMENSIONS = ("task", "site", "operator", "rig")
MOST_ROWS, MOST_COLUMNS = 12, 8
SHADES = 4


class Cell(NamedTuple):
    hours: Decimal
    #: From 0, for no usable time, to `SHADES`.
    shade: int
    #: Of the episode list. None where its filters cannot find these episodes alone.
    filters: dict[str, str] | None


class GridRow(NamedTuple):
    label: str
    cells: list[Cell]
    hours: Decimal


@dataclass(frozen=True)
class CoverageGrid:
    down: str
    across: str
    #: The dimensions that can be chosen.
    dimensions: list[str]
    columns: list[str]
    rows: list[GridRow]

    @property
    def column_hours(self) -> list[Decimal]:
        columns = zip(*(row.cells for row in self.rows), strict=True)
        return [sum((cell.hours for cell in cells), Decimal(0)) for cells in columns]

    @property
    def hours(self) -> Decimal:
        return sum((row.hours for row in self.rows), Decimal(0))


def grid(delivery: Delivery, tally: Tally, down: str = "", across: str = "") -> CoverageGrid | None:
    """`tally` is the one that the reader may see. None unless the episodes name two dimensions."""
    named = [name for name in DIMENSIONS if name in tally.slices]
    if len(named) < 2:
        return None
    # A dimension with one name makes a poor default.
    preferred = sorted(named, key=lambda name: len(tally.slices[name]) < 2)
    down = down if down in named else preferred[0]
    others = [name for name in preferred if name != down]
    across = across if across in others else others[0]
    rows, columns = (
        _names(tally.slices[down], MOST_ROWS),
        _names(tally.slices[across], MOST_COLUMNS),
    )
    time: Counter[tuple[str | None, str | None]] = Counter()
    usable = episodes.usable(delivery).order_by()
    for row, column, worked in usable.values_list(down, across).annotate(time=Sum(WORKED)):
        time[row if row in rows else None, column if column in columns else None] += worked
    most = max(time.values(), default=0) or 1

    def cell(row: str | None, column: str | None) -> Cell:
        worked = time[row, column]
        filters = {down: row, across: column, "outcome": "usable"} if row and column else None
        return Cell(hours(Decimal(worked).scaleb(-6)), ceil(SHADES * worked / most), filters)

    found = []
    for row in rows:
        cells = [cell(row, column) for column in columns]
        found.append(GridRow(_label(row), cells, sum((each.hours for each in cells), Decimal(0))))
    return CoverageGrid(down, across, named, [_label(each) for each in columns], found)


def _names(slices: Sequence[Slice], most: int) -> list[str | None]:
    """Those with the most hours. None stands for all the others."""
    names = sorted((each.name for each in slices[:most]), key=lambda name: (not name, name))
    return [*names, None] if len(slices) > most else [*names]


def _label(name: str | None) -> str:
    return "Others" if name is None else name or "Not given"
