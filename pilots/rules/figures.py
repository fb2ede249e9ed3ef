"""A metric in words and as a drawing, alike on the page and in a PDF."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

from core.documents import plain
from pilots.rules import effects
from pilots.rules.metrics import NAMES, Metric
from sheets.words import plural

TONES = {
    "pass": "good",
    "fail": "bad",
    "incomplete": "warn",
    "inconclusive": "warn",
    "not_measured": "idle",
    "waived": "off",
}
MARGIN = 6


@dataclass(frozen=True)
class MetricDisplay:
    metric: Metric

    @property
    def name(self) -> str:
        return NAMES[self.metric.key]

    @property
    def verdict(self) -> str:
        if self.metric.provisional and self.metric.verdict != "waived":
            return "Provisional"
        return self.metric.verdict.replace("_", " ").capitalize()

    @property
    def tone(self) -> str:
        """A policy delta that passes is green only if the policy clearly got better."""
        is_unclear = effects.effect(self.metric) not in (None, "helps")
        return (
            "warn" if is_unclear and self.metric.verdict == "pass" else TONES[self.metric.verdict]
        )

    @property
    def value(self) -> str:
        """With as many places as it takes not to read as the threshold when it is not."""
        value, limit = self.metric.value, self.metric.threshold
        if value is None:
            return self._range if self.metric.provisional else "–"
        distinct = (n for n in range(1, 9) if self._text(value, n) != self._text(limit, n))
        return self._text(value, 1 if value == limit else next(distinct, 8)) + self._unit(value)

    @property
    def interval(self) -> str:
        return "" if self.metric.provisional else self._range

    @property
    def _range(self) -> str:
        low, high = self.metric.low, self.metric.high
        if low is None or high is None:
            return ""
        if self.metric.provisional and low == high:
            return f"{self._text(high, 1)}{self._unit(high)}"
        return f"{self._text(low, 1)} to {self._text(high, 1)}{self._unit(high)}"

    @property
    def threshold(self) -> str:
        side = "at most" if self.metric.key == "loader_days" else "at least"
        return f"{side} {self._exact(self.metric.threshold)}"

    def drawing(self, among: Sequence[Metric], width: int) -> dict[str, str]:
        """Places along the axis, and the words at its ends. Metrics `among` share its scale."""
        metric, marks = self.metric, _marks(self.metric)
        numbers = [number for each in (metric, *among) for number in _marks(each).values()]
        least, most = min(numbers), max(numbers)
        if metric.key == "loader_days":
            start = Decimal(0)
            end = max((most * Decimal("1.25")).to_integral(ROUND_CEILING), Decimal(1))
        else:
            floor = -1 if metric.key == "policy_delta" else 0
            start = max((least * 20 - 1).to_integral(ROUND_FLOOR) / 20, Decimal(floor))
            end = min((most * 20 + 1).to_integral(ROUND_CEILING) / 20, Decimal(1))
        places = {
            name: f"{MARGIN + (width - 2 * MARGIN) * (number - start) / (end - start):.1f}"
            for name, number in marks.items()
        }
        at = float(places["threshold"])
        return places | {
            "start": self._exact(start),
            "end": self._exact(end),
            "limit": self._exact(metric.threshold),
            "anchor": "start" if at < 40 else "end" if at > width - 40 else "middle",
        }

    def _text(self, number: Decimal, places: int) -> str:
        if self.metric.key == "loader_days":
            return plain(number.quantize(Decimal(1).scaleb(-places - 1), ROUND_HALF_UP)) or "0"
        rounded = (number * 100).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        sign = "+" if self.metric.key == "policy_delta" and rounded > 0 else ""
        return f"{sign}{rounded or abs(rounded)}".replace("-", "−")

    def _exact(self, number: Decimal) -> str:
        scaled = number if self.metric.key == "loader_days" else number * 100
        return plain(scaled or abs(scaled)).replace("-", "−") + self._unit(number)

    def _unit(self, number: Decimal) -> str:
        if self.metric.key == "loader_days":
            return plural(number, " day")
        return " points" if self.metric.key == "policy_delta" else "%"


def without_backticks(text: str) -> str:
    """The inspection marks a setting's name for the terminal. Pages and PDFs quote it."""
    return re.sub(r"`([^`]+)`", r"“\1”", text)


def _marks(metric: Metric) -> dict[str, Decimal]:
    marks = {name: getattr(metric, name) for name in ("value", "low", "high", "threshold")}
    return {name: number for name, number in marks.items() if number is not None}


Shown = MetricDisplay
