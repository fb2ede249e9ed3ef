"""Does time run forward, without gaps?"""

from collections.abc import Iterator

import numpy as np

from inspection.checks import UNREADABLE, Check, CheckResult, Measured, finding, worst
from inspection.checks.findings import Finding
from inspection.episodes import Array, Episode
from inspection.measurement_types import Clock, Rows
from inspection.profile import Profile
from inspection.signals.spans import MAX_SPANS, longest
from sheets.words import count

# A step this many times the usual one has lost a sample.
GAP_FACTOR = 1.9
RATE_TOLERANCE = 0.05


def measure(episode: Episode) -> Rows:
    clocks = [_clock(name, times, episode) for name, times in episode.clocks.items()]
    return {"clocks": [clock for clock in clocks if clock], "clock_kind": episode.clock_kind}


def _clock(name: str, times: Array, episode: Episode) -> Clock | None:
    if len(times) < 2:
        return None
    if not (sane := np.abs(times) < 1e12).all():
        return {"name": name, "not_finite": longest(~sane)}
    if not episode.clock_kind and (step := float(times[-1] - times[0]) / (len(times) - 1)) > 1e-9:
        # Within float32's rounding of a straight line, a clock was computed, not measured.
        drift = np.abs(times - times[0] - np.arange(len(times)) * step).max()
        if drift < min(2e-6 + 2.5e-7 * abs(times[-1]), 1e-3 if times[0] < 1e6 else 2e-6):
            nominal = episode.fps and abs(step * episode.fps - 1) < 1e-3
            return {"name": name, "synthetic": True, "hz": None if nominal else 1 / step}
    steps = np.diff(times)
    forward = steps[steps > 0]
    usual = float(np.median(forward)) if len(forward) else 0.0
    gaps = np.flatnonzero(steps > GAP_FACTOR * usual)
    widest = gaps[np.argsort(-steps[gaps], kind="stable")[:MAX_SPANS]]

    def frame(sample: int) -> int:
        own = not episode.clock_kind or times is next(iter(episode.clocks.values()))
        return sample if own else episode.row_at(times[sample])

    return {
        "name": name,
        "hz": 1 / max(float(forward.mean()), 1e-9) if len(forward) else None,
        "widest": [frame(int(steps.argmax())), frame(int(steps.argmax()) + 1), float(steps.max())],
        "back": [[frame(a), frame(b + 1)] for a, b in longest(steps < 0)],
        "still": [[frame(a), frame(b + 1)] for a, b in longest(steps == 0)],
        "gap_count": len(gaps),
        "gaps": [[frame(i), frame(i + 1), float(steps[i])] for i in sorted(widest.tolist())],
    }


def judge(episodes: list[Measured], profile: Profile) -> list[Finding]:
    return [_episode(episode, profile.thresholds.max_gap_s) for episode in episodes]


def _episode(episode: Measured, limit: float) -> Finding:
    if not episode.readable:
        return UNREADABLE
    found = [f for clock in episode.rows["clocks"] for f in _findings(clock, episode.rows, limit)]
    if not found:
        return finding("not_checked", "the recording has no clock. Ask for measured timestamps")
    result = worst(found)
    if kind := episode.rows["clock_kind"]:
        return Finding(result.outcome, f"{result.reason} Clock: {kind}.", result.frames)
    return result


def _findings(clock: Clock, rows: Rows, limit: float) -> Iterator[Finding]:
    where = f" in {clock['name']}" if rows["clock_kind"] or len(rows["clocks"]) > 1 else ""
    if "not_finite" in clock:
        yield finding("fail", f"some times{where} are not numbers", clock["not_finite"])
        return
    fps, hz = rows["fps"], clock.get("hz")
    if fps and hz and not rows["clock_kind"] and abs(hz / fps - 1) > RATE_TOLERANCE:
        yield finding("warn", f"the rows' rate is {hz:.1f} Hz, and {fps:g} Hz is declared")
    if "synthetic" in clock:
        yield finding(
            "not_checked",
            "the timestamps are frame ÷ rate, which proves nothing. Ask for measured timestamps",
        )
        return
    if clock["back"]:
        yield finding("fail", f"time runs backwards{where}", clock["back"])
    if clock["still"]:
        yield finding("fail", f"time stands still{where}", clock["still"])
    widest = clock["widest"][2]
    # Rounded, so that float32's error cannot tip a gap that is exactly on the limit.
    if round(widest, 4) > limit and clock["gaps"]:
        clause = f"there is a gap of {widest:.2f} s{where}, over the limit of {limit:g} s"
        yield finding("fail", clause, [gap for gap in clock["gaps"] if round(gap[2], 4) > limit])
    elif clock["gaps"]:
        clause = (
            f"the clock skips {count(clock['gap_count'], 'time')}{where}, by up to {widest:.2f} s"
        )
        yield finding("warn", clause, clock["gaps"])
    yield finding("pass", "time runs forward with no gaps")


CHECK = Check(
    name="timestamps",
    title="Timestamps",
    measure_rows=lambda episode, _: measure(episode),
    judge=lambda episodes, settings: CheckResult(judge(episodes, settings.profile)),
    gate_condition="frame_drops",
)
