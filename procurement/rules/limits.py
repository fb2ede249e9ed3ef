"""Whether a claim or a measurement meets a requirement."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from procurement.rules import units
from procurement.rules.spec import Comparison, Requirement


def meets(
    requirement: Requirement, value: Decimal | Sequence[str] | None, unit: str = ""
) -> bool | None:
    """None where there is no value, or none that can be compared. That is never a pass."""
    if value is None:
        return None
    if isinstance(value, Decimal):
        converted = units.convert(value, unit, requirement.unit)
        if converted is None or requirement.value is None:
            return None
        limit = Fraction(requirement.value)
        if requirement.comparison == Comparison.AT_LEAST:
            return converted >= limit
        if requirement.comparison == Comparison.AT_MOST:
            return converted <= limit
        return converted == limit
    if requirement.comparison.is_numeric or not value:
        return None
    offered = {option.casefold() for option in value}
    wanted = {option.casefold() for option in requirement.options}
    return (
        wanted <= offered if requirement.comparison == Comparison.ALL_OF else bool(wanted & offered)
    )
