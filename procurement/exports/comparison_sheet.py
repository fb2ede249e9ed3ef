"""The comparison as a workbook."""

from collections.abc import Sequence
from io import BytesIO

from django.http import FileResponse

from core.http.requests import attachment
from procurement.models import Offer, Purchase
from procurement.rules import cost_bars, quote_sheet
from procurement.rules.comparison import Reading
from procurement.rules.cost import Cost
from procurement.selectors import comparison, costs
from sheets import Tab, write_xlsx

_VERDICTS = {True: "meets", False: "misses", None: "not settled"}


def download(purchase: Purchase, offers: Sequence[Offer]) -> FileResponse:
    costings = costs.ranked(offers)
    content = write_xlsx(
        _costs(purchase, [costing.cost for costing in costings]),
        _requirements(purchase, offers),
        quote_sheet.tab([costing.quote for costing in costings], costs.assumptions(purchase)),
    )
    return attachment(BytesIO(content), "comparison.xlsx")


def _costs(purchase: Purchase, ranked: list[Cost]) -> Tab:
    lines = cost_bars.chart(ranked).lines
    amounts = [*(name for name, _ in lines), "All in", "Whole order"]
    hours = costs.assumptions(purchase).usable_hours
    return Tab(
        "Cost",
        ["Vendor", "Rank", "Yield", "Source of the yield", *amounts, "Why not ranked"],
        [
            [
                cost.vendor,
                cost.rank,
                cost.usable_yield,
                None if cost.usable_yield is None else cost.yield_source,
                *(figures[index] for _, figures in lines),
                cost.per_usable_hour,
                cost.total,
                " ".join(cost.missing),
            ]
            for index, cost in enumerate(ranked)
        ],
        title=[f"{purchase}: {purchase.currency} per usable hour, for {hours:,f} usable hours"],
        formats={"Yield": "0.0%", **dict.fromkeys(amounts, "#,##0.00")},
    )


def _requirements(purchase: Purchase, offers: Sequence[Offer]) -> Tab:
    steps = ["Claim", "Sample", "Pilot", "Contract", "Delivered lots"]
    return Tab(
        "Requirements",
        ["Requirement", "Limit", "Level", "Vendor", *steps, "Contradicted by"],
        [
            [
                row.requirement.label,
                row.requirement.limit,
                row.requirement.level.label,
                trace.vendor,
                *map(_cell, (trace.claim, trace.sample, trace.pilot, trace.contract, trace.lots)),
                trace.contradiction,
            ]
            for row in comparison.traced_requirements(purchase, offers).rows
            for trace in row.traces
        ],
    )


def _cell(reading: Reading | None) -> str:
    if reading is None:
        return ""
    return f"{reading.text} ({_VERDICTS[reading.meets]})" if reading.is_stated else reading.text
