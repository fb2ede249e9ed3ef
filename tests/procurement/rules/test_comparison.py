from decimal import Decimal as D

import pytest

from procurement.rules import limits
from procurement.rules.comparison import Reading, contradicts, judged
from procurement.selectors import defaults

LIMITS = defaults.starter("teleoperated").requirement


@pytest.mark.parametrize(
    ("key", "value", "unit", "meets"),
    [
        ("sync_error", D("0.01"), "s", True),
        ("sync_error", D(10_001), "µs", False),
        ("control_rate", D("0.03"), "kHz", True),
        ("calibration_interval", D(169), "hours", False),
        ("sync_error", D(1), "frames", None),
        ("sync_error", None, "ms", None),
        ("streams", ["RGB video", "Actions"], "", False),
        ("delivery_format", ["HDF5", "lerobot"], "", True),
    ],
)
def test_a_claim_is_converted_before_it_is_checked(key, value, unit, meets):
    assert limits.meets(LIMITS(key), value, unit) is meets


@pytest.mark.parametrize(
    ("key", "claimed", "measured", "expected"),
    [
        ("sync_error", "6", {"value": 66, "meets": False}, True),
        ("sync_error", "6", {"value": 9, "meets": True}, True),
        ("sync_error", "6", {"value": 9, "low": 4, "high": 14}, False),
        ("sync_error", "6", {"value": "0.009", "unit": "s", "meets": True}, True),
        ("sync_error", "6", {"value": 2, "meets": True}, False),
        ("sync_error", "25", {"value": 20, "meets": False}, False),
        ("sync_error", "6", {"remark": "Not measured"}, False),
        ("camera_rate", "30", {"value": "29.97", "meets": True}, False),
        ("usable_yield", "85", {"value": "84.9", "meets": False}, True),
        ("usable_yield", "88", {"value": "87.6", "meets": True}, False),
        ("usable_yield", "87.9", {"value": "87.6", "meets": True}, True),
    ],
)
def test_a_claim_is_contradicted_only_beyond_doubt_and_rounding(key, claimed, measured, expected):
    limit = LIMITS(key)
    claim = judged(limit, Reading(value=claimed, unit=limit.unit))
    assert contradicts(limit, claim, Reading(**{"unit": limit.unit} | measured)) is expected


def test_rounding_never_shows_a_near_miss_as_the_limit():
    shown = [Reading(value=value, unit="%").text for value in ("84.996", "86.2134", "85.000000")]
    assert shown == ["84.996%", "86.21%", "85%"]


def test_a_near_miss_takes_no_more_places_than_it_needs():
    shown = [Reading(value=value).text for value in ("75.996108", "84.99996", "85.0041", "85.000")]
    assert shown == ["75.996", "84.99996", "85.004", "85"]
