"""Decides which cameras' lags are known well enough to remove."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from inspection.checks import Measured, camera_sync, rigs
from inspection.checks.findings import Lag
from inspection.checks.lag_calibration import METHOD_ERROR_MS
from inspection.export.plan import CameraLag
from inspection.profile import Profile


def camera_lags(episodes: Sequence[Measured]) -> list[dict[str, CameraLag]]:
    """For each episode of one delivery, the lags of its rig by camera.

    They are the measured ones, whatever baseline was agreed.
    """
    groups = rigs.comparison_groups(list(episodes))
    by_rig = {}
    for rig in {group.name for group in groups}:
        members = [
            Measured(replace(each.entry, rig=""), each.rows, each.video)
            for each, group in zip(episodes, groups, strict=True)
            if rig in group.informs
        ]
        measured = camera_sync.judge(members, Profile()).lags
        by_rig[rig] = {name: decide(rig, name, lag) for name, lag in measured.items()}
    return [by_rig[group.name] for group in groups]


def to_remove(lags: Iterable[CameraLag]) -> dict[str, float]:
    """In seconds, by camera. One that is on time counts where another's shift would move it."""
    lags = list(lags)
    if not any(each.shift_ms for each in lags):
        return {}
    return {
        each.camera: each.lag.ms / 1000
        for each in lags
        if each.lag and (each.shift_ms or abs(each.lag.ms) <= METHOD_ERROR_MS)
    }


def decide(rig: str, camera: str, lag: Lag | None) -> CameraLag:
    if lag is None:
        why = "its picture does not follow the joints clearly enough to time"
    elif abs(lag.ms) <= METHOD_ERROR_MS:
        why = f"its lag is within {METHOD_ERROR_MS:g} ms of zero"
    # Any lag in a narrower interval is further from zero than from the estimate.
    elif lag.high - lag.low >= abs(lag.ms):
        why = "its lag is too uncertain"
    else:
        return CameraLag(rig, camera, lag, lag.ms)
    return CameraLag(rig, camera, lag, 0.0, why)
