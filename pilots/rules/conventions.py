"""How a vendor writes its numbers. Sources that differ cannot be trained on together as sent."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from inspection.signals.conventions import FEWEST_SWINGS as FEWEST_SWINGS
from inspection.signals.conventions import Channel as Channel
from inspection.signals.conventions import describe as describe
from inspection.signals.conventions import from_rows as from_rows
from pilots.rules.requirements import RATE_TOLERANCE, row_rate

NAMES = {
    "rate": "Control rate",
    "units": "Joint units",
    "gripper_scale": "Gripper scale",
    "gripper_sense": "Gripper sense",
}


def from_report(report: Mapping[str, Any]) -> dict[str, str]:
    rate = row_rate(report)[0] if report else None
    return ({"rate": f"{rate:g} Hz"} if rate else {}) | report.get("conventions", {})


def differing(all_found: Sequence[Mapping[str, str]]) -> list[str]:
    """Keys on which at least two deliveries are known to differ."""
    keys = []
    for key in NAMES:
        values = {found[key] for found in all_found if key in found}
        if key == "rate" and values:
            rates = [Decimal(value.split()[0]) for value in values]
            values = values if max(rates) > min(rates) * (1 + RATE_TOLERANCE) else set()
        if len(values) > 1:
            keys.append(key)
    return keys


of = from_report
