"""Places for the two drawings of an order, in a box of 420 by 170."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from math import floor

from procurement.rules.terms import Terms

LEFT, RIGHT, TOP, BOTTOM = 46, 410, 14, 146


def hours(
    terms: Terms, started: date, accepted: Sequence[tuple[date, Decimal]], today: date
) -> dict[str, object]:
    """Accepted hours as steps, beside the even pace that would just meet the end date."""
    end = max(terms.end_date or today, today, started + timedelta(days=7))
    most = max(terms.usable_hours, sum((amount for _, amount in accepted), Decimal(0)))

    def x(day: date) -> str:
        return _between(LEFT, RIGHT, max((day - started).days, 0) / (end - started).days)

    steps, total = [f"M{LEFT} {BOTTOM}"], Decimal(0)
    for day, amount in sorted(accepted):
        total += amount
        steps.append(f"H{x(day)}V{_between(BOTTOM, TOP, total / most)}")
    return {
        "steps": "".join(steps) + f"H{x(today)}",
        "ordered_y": _between(BOTTOM, TOP, terms.usable_hours / most),
        "due_x": x(terms.end_date) if terms.end_date else "",
        "end": end,
    }


def trend(
    shares: Mapping[int, Decimal], pilot: Decimal | None, committed: Decimal | None
) -> dict[str, object]:
    """Each lot's yield, with the pilot's and the committed one as levels."""
    known = [*shares.values(), *(each for each in (pilot, committed) if each is not None)]
    least = max(Decimal(floor(min(known, default=0) * 10 - Decimal("0.2"))) / 10, Decimal(0))

    def y(share: Decimal | None) -> str:
        return "" if share is None else _between(BOTTOM, TOP, (share - least) / (1 - least))

    every = -(-len(shares) // 12)
    points = [
        {
            "x": _between(LEFT, RIGHT, (place + 0.5) / len(shares)),
            "y": y(share),
            "label": "" if place % every else number,
            "short": committed is not None and share < committed,
        }
        for place, (number, share) in enumerate(shares.items())
    ]
    return {"points": points, "pilot_y": y(pilot), "committed_y": y(committed), "least": least}


def _between(start: int, end: int, share: Decimal | float) -> str:
    return f"{start + (end - start) * float(share):.1f}"
