"""Tells joint units and gripper conventions from a recording's values."""

from collections.abc import Sequence
from typing import NamedTuple

from inspection.measurement_types import Rows
from inspection.signals.channels import is_gripper

#: A quick first movement of the gripper can be missed, so several episodes are needed.
FEWEST_SWINGS = 5


class Channel(NamedTuple):
    gripper: bool
    low: float
    high: float


def describe(channels: Sequence[Channel], first_swings: Sequence[float]) -> dict[str, str]:
    """Told from the values, since recordings seldom say.

    `first_swings` is the gripper's first change of command in each episode: as a rule, its closing.
    """
    found = {}
    if joints := [each for each in channels if not each.gripper]:
        reach = max(max(abs(each.low), abs(each.high)) for each in joints)
        found["units"] = "radians" if reach <= 7 else "degrees" if reach <= 400 else "ticks or mm"
    if gripper := next((each for each in channels if each.gripper and each.high > each.low), None):
        reach = max(abs(gripper.low), abs(gripper.high))
        scales = ((0.2, "metres"), (3.5, "about 1"), (130, "about 100"))
        found["gripper_scale"] = next((name for most, name in scales if reach <= most), "ticks")
    if len(first_swings) >= FEWEST_SWINGS:
        rising = sum(swing > 0 for swing in first_swings) / len(first_swings)
        if not 0.25 < rising < 0.75:
            found["gripper_sense"] = "rises to close" if rising > 0.5 else "falls to close"
    return found


def from_rows(episodes: Sequence[Rows]) -> dict[str, str]:
    states = [state for rows in episodes if (state := rows.get("state"))]
    alike = [state for state in states[:500] if state["names"] == states[0]["names"]]
    if not alike:
        return {}
    channels = [
        Channel(
            gripper=is_gripper(name),
            low=min(state["low"][at] for state in alike),
            high=max(state["high"][at] for state in alike),
        )
        for at, name in enumerate(alike[0]["names"])
    ]
    grippers = [gripper for rows in episodes for gripper in rows.get("grippers", [])]
    return describe(channels, [g["swings"][0][2] for g in grippers if g.get("swings")])
