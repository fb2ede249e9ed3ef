"""A made-up check that fails high commands, and passes only once it has measured the cameras."""

from typing import TypedDict

from inspection.checks import (
    NO_VIDEO,
    NOT_MEASURED,
    Check,
    CheckResult,
    DecodedCamera,
    Measured,
    finding,
    stored_as,
)
from inspection.checks.findings import Finding
from inspection.episodes import Episode
from inspection.signals.channels import Layout


class Commands(TypedDict):
    highest_command: float


class Brightness(TypedDict):
    brightest: float


def _measure_rows(episode: Episode, layout: Layout) -> Commands:
    return {"highest_command": float(episode.action.values.max()) if episode.action else 0}


def _measure_camera(decoded: DecodedCamera) -> Brightness:
    return {"brightest": float(decoded.footage.brightest.max())}


def _judge(episode: Measured) -> Finding:
    if (commands := stored_as(Commands, episode.rows)) is None:
        return NOT_MEASURED
    if commands["highest_command"] > 5:
        return finding("fail", "a command is over 5")
    cameras = [stored_as(Brightness, camera) for camera in episode.cameras.values()]
    return finding("pass", "no command is over 5") if all(cameras) else NO_VIDEO


CHECK = Check(
    name="made_up",
    title="High commands",
    measure_rows=_measure_rows,
    measure_camera=_measure_camera,
    judge=lambda episodes, _: CheckResult([_judge(episode) for episode in episodes]),
    must_run="if_spec_has_cameras",
    gate_condition="schema",
)
