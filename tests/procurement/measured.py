"""Measurements, as the pilots hand them over."""

from decimal import Decimal


def measure(offer, requirement, value, unit, *, meets, source="pilot", low=None, high=None):
    figures = {"value": Decimal(value), "low": low, "high": high}
    offer.measurements.create(
        source=source, requirement=requirement, unit=unit, meets_limit=meets, **figures
    )
