"""Names every file of a delivery that nothing read, in groups that stay few however many it has."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from heapq import nsmallest
from posixpath import splitext

from inspection.checks.fact_types import UnreadGroup
from inspection.files import VIDEO_SUFFIXES
from inspection.files.name_groups import MAX_EXAMPLES, by_pattern
from inspection.readers.naming import clean, natural
from inspection.readers.stream_roles import AUDIO_SUFFIXES, SENSORS, role_of
from inspection.steps.detection import UNREAD

MAX_GROUPS = 20
# Enough to choose examples from, without sorting half a million names.
SAMPLE = 200
# The files that describe a dataset, which its reader uses without listing them.
DESCRIPTIONS = {
    "lerobot": re.compile(
        r"meta/((info|modality|stats)\.json|episodes/.+\.parquet"
        r"|(episodes|episodes_stats|(sub)?tasks)\.(jsonl|parquet))"
    ),
    "rlds": re.compile(r"(features|dataset_info)\.json"),
    "mcap": re.compile(r"(.+/)?metadata\.yaml"),
}
_NO_STREAMS = (".md", ".py", ".html", ".pdf", ".yaml", ".yml")


def unread_files(names: Iterable[str], reasons: Mapping[str, str]) -> list[UnreadGroup]:
    """`reasons` holds those that a reader gave for setting a file aside."""
    advice = {suffix: text for suffixes, text in UNREAD.items() for suffix in suffixes}
    kinds: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for name in names:
        suffix = "/" if name.endswith("/") else splitext(name)[1].lower()
        why = reasons.get(name) or advice.get(suffix, "")
        # Sound is kept apart, since a spec may forbid it.
        kinds[suffix in AUDIO_SUFFIXES, why].append(name)
    return [
        {
            "name": clean(pattern, 200),
            "role": "audio" if is_audio else _role(pattern, members[0] in reasons),
            "why": why,
            "count": len(members),
            "examples": [clean(n, 200) for n in nsmallest(MAX_EXAMPLES, members[:SAMPLE], natural)],
        }
        for (is_audio, why), alike in sorted(kinds.items(), reverse=True)
        for pattern, members in by_pattern(alike, MAX_GROUPS).items()
    ]


def _role(pattern: str, is_set_aside: bool) -> str:
    if is_set_aside or pattern.lower().endswith(_NO_STREAMS):
        return "other"
    role = role_of("/".join(pattern.split("/")[-2:]))
    if role in SENSORS or role == "joints":
        return "other" if role == "audio" else role
    return "camera" if pattern.lower().endswith(VIDEO_SUFFIXES) else "other"


def merged(groups: Iterable[UnreadGroup]) -> list[UnreadGroup]:
    """The groups of several batches, with those of one name added up."""
    found: dict[tuple[str, str], UnreadGroup] = {}
    for group in groups:
        known = found.setdefault((group["name"], group["why"]), group | {"count": 0})
        known["count"] += group["count"]
    return list(found.values())
