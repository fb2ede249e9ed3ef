"""Exact conversion between the units in which limits and claims are stated."""

from decimal import Decimal
from fractions import Fraction

_FAMILIES: dict[str, dict[str, Fraction | int]] = {
    "time": {
        "ns": Fraction(1, 10**9),
        "µs|μs|us": Fraction(1, 10**6),
        "ms|millisecond|milliseconds": Fraction(1, 1000),
        "s|sec|second|seconds": 1,
        "min|minute|minutes": 60,
        "h|hr|hour|hours": 3600,
        "d|day|days": 86_400,
        "week|weeks": 604_800,
    },
    "rate": {"hz|fps": 1, "khz": 1000},
    "length": {"mm": Fraction(1, 1000), "cm": Fraction(1, 100), "m": 1},
    "data": {"mb": 1, "gb": 1000, "tb": 10**6},
    "pixels": {"px|pixel|pixels": 1},
    "share": {"%|percent": 1},
}
_UNITS = {
    name: (family, Fraction(scale))
    for family, units in _FAMILIES.items()
    for names, scale in units.items()
    for name in names.split("|")
}


def convert(value: Decimal, unit: str, to: str) -> Fraction | None:
    """None where the two units cannot be compared; an unknown unit matches only itself."""
    unit, to = unit.casefold(), to.casefold()
    family, scale = _UNITS.get(unit, (f"?{unit}", Fraction(1)))
    wanted, divisor = _UNITS.get(to, (f"?{to}", Fraction(1)))
    return Fraction(value) * scale / divisor if family == wanted else None
