"""The geometry of the stacked cost bars, for page and PDF alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from procurement.rules.cost import Cost

#: Kinds of cost line, in the order in which they stack. Each keeps its colour in every chart.
SERIES = {
    "Capture": ("capture",),
    "QA": ("qa",),
    "Annotation": ("annotation",),
    "Storage and egress": ("storage", "egress"),
    "Format conversion": ("conversion",),
    "Triage": ("triage",),
    "Fees": ("fee",),
    "Your own lines": ("own",),
}


@dataclass(frozen=True)
class Segment:
    name: str
    series: int
    amount: Decimal
    #: Both in percent of the dearest offer, as SVG attributes.
    x: str
    width: str


@dataclass(frozen=True)
class Bar:
    cost: Cost
    segments: list[Segment]


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    #: The names of the series in use, by their number.
    legend: dict[int, str]
    #: For the table of figures: each line's name, and its amount a usable hour in each bar.
    lines: list[tuple[str, list[Decimal | None]]]


def chart(costs: Iterable[Cost]) -> Chart:
    costs = list(costs)
    dearest = max((cost.per_usable_hour or 0 for cost in costs), default=0) or 1
    bars = [Bar(cost, _segments(cost, Decimal(dearest))) for cost in costs]
    legend = {segment.series: segment.name for bar in bars for segment in bar.segments}
    order = [key for keys in SERIES.values() for key in keys]
    named = dict.fromkeys((line.key, line.name) for cost in costs for line in cost.lines)
    lines = [
        (name, [_amount(cost, key, name) for cost in costs])
        for key, name in sorted(named, key=lambda pair: order.index(pair[0]))
    ]
    return Chart(bars, dict(sorted(legend.items())), lines)


def _segments(cost: Cost, dearest: Decimal) -> list[Segment]:
    segments, start = [], Decimal(0)
    for series, (name, keys) in enumerate(SERIES.items(), start=1):
        amount = sum((line.per_usable_hour for line in cost.lines if line.key in keys), Decimal(0))
        if amount:
            x, width = (f"{part / dearest:.2%}" for part in (start, amount))
            segments.append(Segment(name, series, amount, x, width))
            start += amount
    return segments


def _amount(cost: Cost, key: str, name: str) -> Decimal | None:
    amounts = [line.per_usable_hour for line in cost.lines if (line.key, line.name) == (key, name)]
    return sum(amounts, Decimal(0)) if amounts else None
