"""The annex's section on the checks, with the thresholds that the vendor's lots are held to."""

from collections.abc import Iterator

from core import canonical
from core.templatetags.display import number, percent
from inspection import Profile
from pilots.rules.annex import AnnexBlock, Row
from pilots.rules.pipeline import GATES
from pilots.rules.plan import CHECKS
from pilots.selectors.annexes import AnnexStatus
from sheets.words import plural

#: These never fail an episode.
ONLY_WARN = {
    "completeness": "A camera or a joint stream cannot be read.",
    "pictures": "Cameras are swapped or copied, colours are exchanged, or frames are torn.",
    "drift": "A fixed camera has moved between episodes.",
    "timing": "A whole rig follows its commands implausibly early or late.",
}


def blocks(status: AnnexStatus) -> Iterator[AnnexBlock]:
    plan, profile = status.plan, status.profile
    yield AnnexBlock(
        kind="paragraph",
        text="Every episode goes through the checks below. It is usable if none rejects it, each "
        "check that must run has run, and the buyer’s review does not reject it. An episode that "
        "was delivered before, or is a copy of one, adds no hours.",
    )
    rows = tuple(_check_rows(status))
    yield AnnexBlock(kind="table", headings=("Check", "Finds", "Effect"), rows=rows)
    pause = profile.thresholds.max_pause_s
    urdf = status.lot.urdf and f"SHA-256 begins {canonical.hash_text(status.lot.urdf)[:16]}"
    facts = [
        ("Pauses", "Count in full" if pause is None else f"Stop counting after {number(pause)} s"),
        ("Robot description (URDF)", urdf or "None, so joint limits are not checked"),
    ]
    if plan.pipeline_gates:
        facts += [
            (f"{name} check", f"Must pass. {'. '.join(conditions.values())}.")
            for name, _, conditions in GATES.values()
        ]
    yield AnnexBlock(kind="facts", rows=tuple(facts))
    if lags := tuple(_lags(profile)):
        yield AnnexBlock(kind="heading", text="Agreed baselines")
        yield AnnexBlock(kind="facts", rows=lags)
    yield AnnexBlock(
        kind="paragraph",
        text="The vendor can run the same checks before shipping. The program and each lot’s "
        "acceptance file are under Deliveries, through the vendor’s link.",
    )


def _check_rows(status: AnnexStatus) -> Iterator[Row]:
    plan, faults = status.plan, _faults(status.profile) | ONLY_WARN
    for name in (name for name in CHECKS if name in status.lot.checks):
        rejects = name in plan.enforced and name not in ONLY_WARN
        if name == "success" and status.profile.failed_attempts != "unwanted":
            rejects = False
        effect = "Rejects" if rejects else "Reported only"
        if name in plan.must_run:
            effect = "Hours do not count" if name == "completeness" else f"{effect}; must run"
        yield CHECKS[name], faults.get(name, "See the lot’s report."), effect


def _faults(profile: Profile) -> dict[str, str]:
    limits = profile.thresholds
    frames = f"{number(limits.max_desync_frames)} {plural(limits.max_desync_frames, 'frame')}"
    return {
        "structure": "Files are missing or unreadable, lengths disagree, or a value is not a "
        "number.",
        "timestamps": "Time stands still or runs back, or has a gap of over "
        f"{number(limits.max_gap_s)} s.",
        "camera": f"Frames are black, missing or frozen for over {number(limits.max_frozen_s)} s "
        f"of motion, or new frames come at under {percent(limits.min_rate_share, 0)} of the "
        "declared rate.",
        "joint_limits": "A joint leaves the URDF’s range by more than "
        f"{number(round(limits.limit_margin_share * 100, 6))}% of it.",
        "desync": f"An arm’s lag behind its command is over {frames} from the rig’s baseline, "
        "or its state leads its command.",
        "gripper": "The gripper stays still while it is commanded, or moves the wrong way.",
        "length": f"The episode is over {number(limits.length_factor)} times as long or as short "
        "as its task’s median, and far outside the usual spread.",
        "camera_sync": "A camera’s lag departs from the rig’s baseline by more than "
        f"{number(limits.sync_tolerance_ms)} ms, and by more than the estimate’s uncertainty.",
        "success": "The episode is marked as a failed attempt.",
        "metadata": "The metadata would give a loader the wrong rows or frames.",
        "copies": "The episode loops on itself.",
        "picture_quality": "A camera shows nothing for most of the episode.",
        "readings": "Joint readings stand still or drop to zero while the robot moves.",
        "idle": "Nothing moves in the whole episode.",
    }


def _lags(profile: Profile) -> Iterator[Row]:
    baseline = profile.baseline
    for kind, by_rig in (("Command", baseline.action_lag_ms), ("Camera", baseline.camera_lag_ms)):
        for rig, lags in sorted(by_rig.items()):
            if each := [f"{name} {number(ms, 0)} ms" for name, ms in sorted(lags.items())]:
                yield f"{kind} lag, {rig or 'any rig'}", "; ".join(each)
