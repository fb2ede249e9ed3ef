"""What no check read, as the report's text and the pilot's page both show it."""

from typing import NamedTuple

from inspection.checks.fact_types import Facts, UnreadGroup
from sheets.words import count, some

ROLES = {
    "camera": "Camera",
    "joints": "Joints",
    "inertial": "Inertial",
    "audio": "Audio",
    "depth": "Depth",
    "force": "Force",
    "hand_pose": "Hand pose",
}
MAX_SPELLED_OUT = 4


class UnreadRow(NamedTuple):
    name: str
    # Empty if it is no recognised stream.
    kind: str
    amount: str
    why: str
    # Whether it is a camera or joint stream of an episode, which then goes partly unchecked.
    is_gap: bool


def unread_rows(facts: Facts) -> list[UnreadRow]:
    streams = [
        _row(group, count(group["episodes"], "episode"), group["role"] in ("camera", "joints"))
        for group in facts.get("not_inspected", [])
    ]
    files = facts.get("files_not_inspected", [])
    return streams + [_row(group, count(group["count"], "file"), False) for group in files]


def _row(group: UnreadGroup, amount: str, is_gap: bool) -> UnreadRow:
    name, examples = group["name"], group["examples"]
    if group["count"] <= MAX_SPELLED_OUT and sum(map(len, examples)) <= 2 * len(name) + 40:
        name = some(examples)
    elif name == "…":
        name = f"{examples[0]} and {group['count'] - 1:,} others"
    why = group["why"].rstrip(".")
    first = why.partition(" ")[0]
    why = why[0].upper() + why[1:] if first.isalpha() else why
    return UnreadRow(name, ROLES.get(group["role"], ""), amount, why and f"{why}.", is_gap)
