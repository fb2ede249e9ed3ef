"""The spec's requirements, as far as a delivery's own data can measure them."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from inspection.checks.fact_types import CameraFacts, Facts, Figure
from pilots.rules import coverage, review_questions, stream_requirements
from pilots.rules.evidence import Breach, MetricKey
from pilots.rules.measured import Measured as Measured
from pilots.rules.metrics import PilotResult
from procurement.rules.limits import meets
from procurement.rules.spec import Comparison, Level, Requirement
from sheets.words import count

#: A rate within this share of its limit meets it: 29.97 frames a second is sold as 30.
RATE_TOLERANCE = Decimal("0.02")
#: A healthy camera seems to repeat a few frames, where the arm barely moves in its picture.
REPEATS_AS_NOISE = 0.05
METRICS: dict[str, MetricKey] = {"usable_yield": "yield", "label_accuracy": "label_accuracy"}
FORMATS = {
    "lerobot": ["LeRobot"],
    "rlds": ["RLDS/TFDS", "RLDS", "TFDS"],
    "hdf5": ["HDF5", "Documented HDF5"],
    "zarr": ["Zarr", "Zarr replay buffer"],
    "mcap": ["MCAP"],
    "rosbag1": ["rosbag1", "ROS 1 bag", "ROS1 bag", "ROS bag"],
    "rosbag2": ["rosbag2", "ROS 2 bag", "ROS2 bag", "ROS bag"],
    "video": ["Video files with a sheet"],
}


def measure(
    requirements: Sequence[Requirement],
    report: Mapping[str, Any],
    result: PilotResult,
    spreads: Mapping[str, coverage.Spread] | None = None,
    yes_shares: Mapping[str, review_questions.YesShare] | None = None,
) -> list[Measured]:
    """`report` is the inspection's, and is empty where nothing was inspected.

    `spreads` are by dimension, and `yes_shares` by question.
    """

    def measured(item: Requirement) -> Measured | None:
        if item.question:
            share = (yes_shares or {}).get(item.question)
            return review_questions.measure(item, share) if share else None
        if item.key in coverage.DIMENSIONS:
            spread = (spreads or {}).get(coverage.DIMENSIONS[item.key])
            return coverage.measure(item, spread) if spread else None
        return _metric(item, result) if item.key in METRICS else _inspected(item, report)

    return [found for item in requirements if (found := measured(item))]


def breaches(
    measured: Sequence[Measured], result: PilotResult, waivers: Mapping[str, tuple[Measured, str]]
) -> tuple[Breach, ...]:
    """`waivers` holds what was waived, and why. The metrics are judged by the plan alone."""
    found = []
    for item in measured:
        limit = item.requirement
        if item.meets_limit is not False or limit.level != Level.REQUIRED or limit.key in METRICS:
            continue
        text = f"{limit.label}: measured {item.figure}; needs {limit.limit}. {item.note}".strip()
        then, reason = waivers.get(limit.key, (None, ""))
        if then and not is_no_worse(item, then):
            text += f" The waiver was for {then.figure}, against {then.requirement.limit}."
            reason = ""
        found.append(Breach(key=limit.key, description=text, waiver=reason))
    return tuple(found)


def is_no_worse(now: Measured, then: Measured) -> bool:
    """Whether a waiver that was given for `then` covers `now`."""
    limit = now.requirement
    if (limit.limit, limit.question) != (then.requirement.limit, then.requirement.question):
        return False
    if now.value is None or then.value is None:
        has, had = ({name.casefold() for name in each.options} for each in (now, then))
        asked = {name.casefold() for name in limit.options}
        return had & asked <= has if limit.comparison == Comparison.ALL_OF else has - asked <= had
    if limit.comparison == Comparison.EXACTLY:
        return now.value == then.value
    at_least = limit.comparison == Comparison.AT_LEAST
    return now.value >= then.value if at_least else now.value <= then.value


def _metric(item: Requirement, result: PilotResult) -> Measured | None:
    metric = result.metric(METRICS[item.key])
    if metric.value is None:
        return None
    low, high = (None if end is None else end * 100 for end in (metric.low, metric.high))
    value = metric.value * 100
    met = meets(item, value, "%")
    return Measured(requirement=item, value=value, low=low, high=high, unit="%", meets_limit=met)


def _inspected(item: Requirement, report: Mapping[str, Any]) -> Measured | None:
    if not report:
        return None
    facts: Facts = report["facts"]
    cameras = [each for each in facts["cameras"].values() if each["episodes"] and not each["depth"]]
    match item.key:
        case "control_rate":
            return _control_rate(item, report)
        case "camera_rate":
            rates = [rate for each in cameras if (rate := _new_frames(each)) is not None]
            return _rate(item, min(rates, default=None), "fps")
        case "camera_count":
            return _camera_count(item, report, len(cameras))
        case "camera_height":
            heights = [each["height"]["measured"] for each in cameras]
            return _exact(item, min(filter(None, heights), default=None), "px")
        case "sync_error":
            return _sync(item, report["camera_lag"])
        case "delivery_format":
            return _format(item, report["format"])
        case "streams":
            return stream_requirements.streams(item, report)
        case "audio_share":
            return stream_requirements.audio(item, facts)
    return None


def _camera_count(item: Requirement, report: Mapping[str, Any], names: int) -> Measured | None:
    """What nine in ten episodes have. A report from before they were counted has only `names`."""
    counts: list[list[int]] = report.get("camera_counts") or [[names, 1]]
    each = [cameras for cameras, episodes in counts for _ in range(episodes)]
    found = _exact(item, each[len(each) // 10], "")
    spread = ", ".join(f"{cameras} in {count(episodes, 'episode')}" for cameras, episodes in counts)
    return found and found.model_copy(update={"note": f"It varies: {spread}." * (len(counts) > 1)})


def _exact(item: Requirement, number: int | None, unit: str) -> Measured | None:
    if number is None:
        return None
    value = Decimal(number)
    return Measured(requirement=item, value=value, unit=unit, meets_limit=meets(item, value, unit))


def _rate(item: Requirement, number: float | None, unit: str) -> Measured | None:
    if number is None:
        return None
    value = Decimal(f"{number:.1f}")
    slower, faster = (value * (1 + sign * RATE_TOLERANCE) for sign in (-1, 1))
    if item.comparison == Comparison.EXACTLY:
        floor = item.model_copy(update={"comparison": Comparison.AT_LEAST})
        ceiling = item.model_copy(update={"comparison": Comparison.AT_MOST})
        met = meets(floor, faster, unit) and meets(ceiling, slower, unit)
    else:
        met = meets(item, slower, unit) or meets(item, faster, unit)
    is_close = met and not meets(item, value, unit)
    note = f"A rate within {RATE_TOLERANCE:.0%} of its limit meets it." if is_close else ""
    return Measured(requirement=item, value=value, unit=unit, meets_limit=met, note=note)


def _new_frames(camera: CameraFacts) -> float | None:
    if camera["effective_hz"] is None:
        return None
    repeats = camera["repeated_share"] or 0
    return camera["effective_hz"] / (1 - repeats if repeats <= REPEATS_AS_NOISE else 1)


def row_rate(report: Mapping[str, Any]) -> tuple[float | None, bool]:
    """The rate, and whether it was measured on real clocks rather than declared."""
    rates: Figure = report["facts"]["rate_hz"]
    if rates["measured"]:
        return rates["measured"], True
    return rates["declared"], False


def _control_rate(item: Requirement, report: Mapping[str, Any]) -> Measured | None:
    """A declared rate can miss the limit, and cannot prove it."""
    rate, is_measured = row_rate(report)
    found = _rate(item, rate, "Hz")
    if found is None or is_measured:
        return found
    note = "This is the declared rate: the delivery has no measured timestamps."
    met = False if found.meets_limit is False else None
    return found.model_copy(update={"meets_limit": met, "note": note})


def _sync(item: Requirement, lags: Mapping[str, Any]) -> Measured | None:
    """The worst camera. Pictures can show that a tight limit is missed, seldom that it is met."""
    timed = {name: lag for name, lag in lags.items() if lag}
    if not timed:
        return None
    name = max(timed, key=lambda key: (timed[key]["verdict"] == "missed", abs(timed[key]["ms"])))
    lag = timed[name]
    value, low, high = (Decimal(f"{lag[key]:.1f}") for key in ("ms", "low", "high"))
    if value < 0:
        value, low, high = -value, -high, -low
    met: bool | None = None
    note = "Pictures cannot prove so tight a limit."
    if lag["verdict"] == "missed":
        met, note = False, f"Camera {name} runs {'late' if lag['ms'] > 0 else 'early'} throughout."
    elif all(each and each["verdict"] == "met" for each in lags.values()):
        met, note = True, ""
    return Measured(
        requirement=item, value=value, low=low, high=high, unit="ms", meets_limit=met, note=note
    )


def _format(item: Requirement, formats: str) -> Measured:
    met, options = [], []
    for found in formats.split(", "):
        spellings = next(
            (known for key, known in FORMATS.items() if found.startswith(key)), [found]
        )
        fits = {option: _is_format(option, found, spellings) for option in item.options}
        verdict = meets(item, [*spellings, *(option for option in fits if fits[option])])
        met.append(None if verdict is False and None in fits.values() else verdict)
        options.append(spellings[0])
    verdict = False if False in met else None if None in met else True
    is_plain = verdict or (verdict is False and formats == ", ".join(options).lower())
    note = "" if is_plain else f"It opened as {formats}."
    return Measured(
        requirement=item,
        options=tuple(dict.fromkeys(options)),
        meets_limit=verdict,
        note=f"{note} Compare it with the spec yourself." if verdict is None else note,
    )


def _is_format(option: str, found: str, spellings: Sequence[str]) -> bool | None:
    """None where the option adds words, or a version, that the delivery does not show."""
    names = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    named = re.fullmatch(rf"(?:{names})(?:[ -]?v? ?(\d+(?:\.\d+)?)|(\W.*))?", option, re.IGNORECASE)
    if not named:
        return False
    wanted, version = named[1], found.partition("-v")[2]
    if named[2] or (wanted and not version):
        return None
    return not wanted or f"{version}.0.".startswith(f"{wanted}.")


# Released names.
KNOWN_STREAMS = stream_requirements.KNOWN_STREAMS
