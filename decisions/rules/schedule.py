"""Whether a contract's hours, weekly rate and end date agree."""

from datetime import date, timedelta
from decimal import Decimal
from math import ceil

from procurement.rules.terms import Terms
from sheets.words import plural

MAX_WEEKS = 520


def end_date(hours: Decimal, weekly: Decimal | None, today: date) -> date | None:
    """When the hours would be in, at that rate from today."""
    weeks = ceil(hours / weekly) if weekly else 0
    return today + timedelta(weeks=weeks) if 0 < weeks <= MAX_WEEKS else None


def warning(terms: Terms, today: date, accepted: Decimal = Decimal(0)) -> str:
    """Blank where they agree. A part of a week counts whole, so a day's delay warns of nothing."""
    left = terms.usable_hours - accepted
    if left < 0:
        return f"{hours(terms.usable_hours)} hours are ordered, and {hours(accepted)} are accepted."
    if not (left and terms.end_date):
        return ""
    end, what = day(terms.end_date), f"{hours(left)}{' more' if accepted else ''} hours"
    if terms.end_date < today:
        return f"The end date, {end}, has passed, with {what} to come."
    available = max(ceil((terms.end_date - today).days / 7), 1)
    if not terms.weekly_hours or (needed := ceil(left / terms.weekly_hours)) <= available:
        return ""
    return (
        f"The end date cannot be met: {what} at {hours(terms.weekly_hours)} a week take "
        f"{needed:,} weeks, and {end} is {available:,} {plural(available, 'week')} away."
    )


def hours(amount: Decimal) -> str:
    return f"{amount:,.2f}".rstrip("0").rstrip(".")


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"
