"""The streams that a spec demands, and the audio that it forbids."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from inspection.checks.fact_types import Facts
from inspection.readers.stream_roles import role_of
from pilots.rules.measured import Measured, meets_throughout
from procurement.rules.limits import meets
from procurement.rules.spec import Comparison, Requirement
from sheets.words import count, some

#: What every inspection looks for, in lower case.
KNOWN_STREAMS = {
    "rgb video",
    "depth",
    "joint states",
    "actions",
    "gripper state",
    "language labels",
}
#: What the completeness check recognises without reading it, under the names that specs use.
ROLES = {
    "inertial": "Inertial",
    "audio": "Audio",
    "depth": "Depth",
    "force": "Force and torque",
    "hand_pose": "Hand pose",
}
AUDIO_SUFFIXES = (".wav", ".mp3", ".flac", ".aac", ".m4a", ".ogg", ".opus")


def streams(item: Requirement, report: Mapping[str, Any]) -> Measured:
    """A stream counts if most episodes have it. It is missing only if it cannot be overlooked."""
    facts: Facts = report["facts"]
    present, looked_for, unrecognised = list(report["streams"]), set(KNOWN_STREAMS), []
    if "streams" in facts:
        half = (facts["episodes"]["measured"] or 0) / 2
        unrecognised = [each["name"] for each in facts["not_inspected"] if each["role"] == "other"]
        loose = {each["role"] for each in facts.get("files_not_inspected", ())}
        loose.update(map(role_of, report.get("channels", ())))
        for role, name in ROLES.items():
            held = _episodes_with(role, facts)
            possible = held + facts["streams_unknown"]["episodes"]
            if held > half and name not in present:
                present.append(name)
            elif possible <= half and role not in loose and not unrecognised:
                looked_for.add(name.casefold())
    met, note = meets(item, present or ["none"]), ""
    if met is False:
        names = {name.casefold() for name in present}
        lacking = [name for name in item.options if name.casefold() not in names]
        absent = [name for name in lacking if name.casefold() in looked_for]
        if absent if item.comparison == Comparison.ALL_OF else absent == lacking:
            note = f"Missing: {', '.join(absent)}."
        else:
            met, note = None, f"Look for these yourself: {', '.join(lacking)}."
            note += f" Not recognised: {some(unrecognised)}." if unrecognised else ""
    return Measured(requirement=item, options=tuple(present), meets_limit=met, note=note)


def audio(item: Requirement, facts: Facts) -> Measured | None:
    """The share of the readable episodes that have audio, be it silent."""
    if "streams" not in facts or not (total := int(facts["episodes"]["measured"] or 0)):
        return None
    held, unknown = _episodes_with("audio", facts), facts["streams_unknown"]["episodes"]
    files = [
        group
        for group in facts.get("files_not_inspected", ())
        if any(name.lower().endswith(AUDIO_SUFFIXES) for name in group["examples"])
    ]
    notes = [f"Audio is in {held:,} of {count(total, 'episode')}."] if held else []
    if files:
        number = sum(group["count"] for group in files)
        example = files[0]["examples"][0]
        notes.append(f"Loose audio files count as one episode each: {number:,}, such as {example}.")
        held += number
    if unknown:
        notes.append(f"The video files of {count(unknown, 'episode')} have not been opened.")
    least, most = (Decimal(100 * min(n, total)) / total for n in (held, held + unknown))
    return Measured(
        requirement=item,
        value=round(least, 6) if held or not unknown else None,
        unit="%",
        meets_limit=meets_throughout(item, least, most, "%"),
        note=" ".join(notes),
    )


def _episodes_with(role: str, facts: Facts) -> int:
    return facts["streams"][role]["episodes"] if role in facts["streams"] else 0
