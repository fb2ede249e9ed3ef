"""Does the state stay within the URDF's ranges?"""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import median

from inspection.checks import UNREADABLE, Check, CheckResult, Measured, Settings, finding, worst
from inspection.checks.findings import Finding
from inspection.errors import InspectionError
from inspection.measurement_types import StreamSummary
from inspection.profile import Joint, Profile, Unit
from inspection.readers.urdf import UrdfJoint, read_urdf
from inspection.signals import channels
from sheets.words import some

TO_SI = {"degrees": math.pi / 180, "millimetres": 0.001, "ticks": 2 * math.pi / 4096}
MIDDLE_TICK = 2048
CONFIRM = "Check the URDF, and confirm each joint's unit and zero under `joints` in a profile"


@dataclass
class Judged:
    findings: list[Finding]
    mapping: dict[str, Joint]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Excess:
    channel: str
    frame: int
    clause: str


def judge(episodes: list[Measured], profile: Profile, urdf: str | None) -> Judged:
    def unchecked(clause: str, mapping: dict[str, Joint]) -> Judged:
        result = finding("not_checked", clause)
        return Judged([result if e.readable else UNREADABLE for e in episodes], mapping)

    if urdf is None:
        return unchecked("no URDF was given", profile.joints)
    joints = read_urdf(urdf)
    if unknown := [joint.joint for joint in profile.joints.values() if joint.joint not in joints]:
        raise InspectionError(f"The profile names joints that the URDF lacks: {some(unknown)}.")
    states = [state for episode in episodes if (state := episode.rows.get("state"))]
    mapping = profile.joints or _propose(states, joints)
    ranged = {c: j for c, j in mapping.items() if joints[j.joint].limits and j.unit != "percent"}
    if not ranged:
        clause = "no state channel is named like a URDF joint. Map them under `joints` in a profile"
        if mapping:
            clause = "the joints turn freely, or are recorded as a percentage of their own range"
        return unchecked(clause, mapping)

    margin = profile.thresholds.limit_margin_share
    excesses = [_excesses(e.rows.get("state"), ranged, joints, margin) for e in episodes]
    tally = Counter(channel for found in excesses for channel in {e.channel for e in found})
    often_outside = [channel for channel in ranged if tally[channel] > len(states) / 2]
    if _is_mismatch(often_outside, ranged, len(states), confirmed=bool(profile.joints)):
        unit = ranged[often_outside[0]].unit
        clause = (
            f"unit or URDF mismatch: read as {unit}, {some(often_outside)} would "
            f"be out of range in most episodes. {CONFIRM}"
        )
        judged = unchecked(clause, mapping)
        judged.notes.append(finding("not_checked", clause).reason)
        return judged

    def result(episode: Measured, found: list[Excess]) -> Finding:
        if not episode.readable:
            return UNREADABLE
        state = episode.rows["state"]
        checked = [name for name in state["names"] if name in ranged] if state else []
        if not state or not checked:
            return finding("not_checked", "the episode has none of the URDF's joints")
        if not found:
            share = f"{len(checked)} of {len(state['names'])} channels"
            return finding("pass", f"the {share} that the URDF names stay in range")
        # Degrees within ±100 could as well be percentages, which no range can be read into.
        guessed = not profile.joints and ranged[found[0].channel].unit == "degrees"
        if guessed and _largest_value(state, checked) <= 100:
            return worst(
                [finding("warn", f"{e.clause}, if in degrees", [(e.frame,) * 2]) for e in found]
            )
        return worst([finding("fail", e.clause, [(e.frame,) * 2]) for e in found])

    return Judged([result(*pair) for pair in zip(episodes, excesses, strict=True)], mapping)


def _is_mismatch(
    often_outside: list[str], ranged: dict[str, Joint], episodes: int, *, confirmed: bool
) -> bool:
    """A joint that is out of range in most episodes points to a wrong unit or URDF."""
    if confirmed:
        return len(often_outside) > max(len(ranged) / 2, 1)
    if len(often_outside) == 1:
        return episodes >= 3 or ranged[often_outside[0]].unit != "radians"
    return bool(often_outside)


def _excesses(
    state: StreamSummary | None,
    mapping: dict[str, Joint],
    joints: dict[str, UrdfJoint],
    margin: float,
) -> list[Excess]:
    found = []
    for column, name in enumerate(state["names"] if state else []):
        if state and (joint := mapping.get(name)) and (limits := joints[joint.joint].limits):
            slack = margin * (limits[1] - limits[0])
            ends = (state["low"], state["low_at"]), (state["high"], state["high_at"])
            for values, frames in ends:
                raw = values[column] - MIDDLE_TICK * (joint.unit == "ticks")
                value = joint.sign * raw * TO_SI.get(joint.unit, 1) + joint.offset
                if not limits[0] - slack <= value <= limits[1] + slack:
                    unit = "m" if joints[joint.joint].slides else "rad"
                    span = f"{limits[0]:.3g} to {limits[1]:.3g}"
                    clause = f"joint {name} reaches {value:.3g} {unit}, outside {span}"
                    found.append(Excess(name, frames[column], clause))
    return found


def _largest_value(state: StreamSummary, names: list[str]) -> float:
    ends = zip(state["names"], state["low"], state["high"], strict=True)
    return max((max(-low, high) for name, low, high in ends if name in names), default=0.0)


def _propose(states: list[StreamSummary], joints: dict[str, UrdfJoint]) -> dict[str, Joint]:
    """Match by name, and tell the unit from the size of the numbers.

    Grippers are left out: their scale is a convention of the rig, and seldom the URDF's.
    """
    names = dict.fromkeys(name for state in states for name in state["names"])
    matches = {n: _match(n, joints) for n in names if not channels.is_gripper(n)}
    numbered = [n for n in matches if all(word.isdigit() for word in channels.key(n))]
    if not all(matches[name] for name in numbered):
        # joint_0… against joint1… would be matched, wrongly, one place out.
        matches |= dict.fromkeys(numbered)
    found = {name: joint for name, joint in matches.items() if joint}
    mapping: dict[str, Joint] = {}
    for slides in (False, True):
        if alike := [name for name, joint in found.items() if joints[joint].slides == slides]:
            unit = _unit([_largest_value(state, alike) for state in states], slides)
            mapping |= {name: Joint(joint=found[name], unit=unit) for name in alike}
    return mapping


def _match(name: str, joints: dict[str, UrdfJoint]) -> str | None:
    if name in joints:
        return name
    key = channels.key(name)
    if not key or {"vel", "velocity"} & set(channels.words(name)):
        return None
    if all(word.isdigit() for word in key) and "joint" not in channels.words(name):
        return None
    keys = {joint: channels.key(joint) for joint in joints}
    same = [joint for joint, own in keys.items() if own == key]
    # A prefix on either side, as in panda_joint1 or left_waist. The shortest is the plainest.
    prefixed = [
        j for j, own in keys.items() if own and (own[-len(key) :] == key or key[-len(own) :] == own)
    ]
    shortest = [j for j in prefixed if len(keys[j]) == min(len(keys[other]) for other in prefixed)]
    options = same or shortest
    return options[0] if len(options) == 1 else None


def _unit(largest: list[float], slides: bool) -> Unit:
    usual = median(largest)
    if slides:
        return "millimetres" if usual > 5 else "metres"
    if max(largest) == 100:
        return "percent"
    return "ticks" if usual > 400 else "degrees" if usual > 7 else "radians"


def _result(episodes: list[Measured], settings: Settings) -> CheckResult:
    judged = judge(episodes, settings.profile, settings.urdf)
    return CheckResult(judged.findings, notes=judged.notes, joints=judged.mapping)


CHECK = Check(name="joint_limits", title="Joint limits", judge=_result)
