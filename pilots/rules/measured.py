"""A requirement beside its measurement."""

from decimal import Decimal

from core.documents import Document, Number, plain
from procurement.rules.limits import meets
from procurement.rules.spec import Comparison, Requirement, with_unit


class Measured(Document):
    """One requirement beside what was found. Percentages are written as in the spec."""

    requirement: Requirement
    value: Number | None = None
    low: Number | None = None
    high: Number | None = None
    unit: str = ""
    options: tuple[str, ...] = ()
    #: None where the method cannot tell.
    meets_limit: bool | None = None
    note: str = ""

    @property
    def figure(self) -> str:
        if self.value is None:
            is_number = self.requirement.comparison.is_numeric
            return ", ".join(self.options) or ("not known" if is_number else "none")
        return with_unit(plain(round(self.value, 2)), self.unit)

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None:
            return ""
        low, high = (plain(round(end, 1) + 0) for end in (self.low, self.high))
        return f"{with_unit(low, '')} to {with_unit(high, self.unit)}"


def meets_throughout(item: Requirement, least: Decimal, most: Decimal, unit: str) -> bool | None:
    """For a figure that is only known to lie in a range. None if where it lies would decide."""
    ends = {meets(item, least, unit), meets(item, most, unit)}
    if item.comparison == Comparison.EXACTLY and item.value and least < item.value < most:
        return None
    return ends.pop() if len(ends) == 1 else None
