"""Calibration, consent, licence and taxonomy version, as far as a batch itself gives them.

Only presence is measured. Whether a licence is fit for the purpose is a person's to say.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any

from pilots.rules import consent_wording
from sheets.columns import fold

#: Each kind, with the other names of its field. A sheet's column may have the first of them.
KINDS = {
    "calibration": ("calibration_id", "calibration_file", "calibration_date", "calibrated"),
    "consent": ("consent_status", "consent_id", "consent_form"),
    "licence": ("license", "licence_status", "license_status"),
    "taxonomy": ("taxonomy_version",),
}
FIELDS = {fold(name): kind for kind, also in KINDS.items() for name in (kind, *also)}
#: A file or folder that speaks for its whole batch. A taxonomy's file does not pin its version.
FILES = {
    "calibration": re.compile(r"(^|[/_. -])(calibrations?|calib|intrinsics)($|[/_. -])", re.I),
    "consent": re.compile(r"(^|/)consents?([_-]?forms?)?(/|$|\.[a-z]+$)", re.I),
    "licence": re.compile(r"(^|/)licen[cs]e(\.[a-z]+)?$", re.I),
}
#: The kinds that must be given in so many words. The others are any name or number.
PERMISSIONS = ("consent", "licence")
#: Fields that hold a reference, which need not be understood when another field is clear.
REFERENCES = {fold("consent_id"), fold("consent_form")}
#: Folded text that names no calibration or version.
DENIALS = re.compile(
    "|null|na|nan|(calibration)?(unknown|tbd|not(done|known|set|recorded|stated)).*"
)
MOST_VERSIONS = 5
MOST_QUOTES = 3


def stated(episodes: Iterable[Mapping[str, str]]) -> dict[str, dict[str, Any]]:
    """From each episode's fields: how many give a kind, deny it or are unclear, and their words."""
    counts: dict[str, Counter[bool | None]] = defaultdict(Counter)
    quotes: dict[str, set[str]] = defaultdict(set)
    versions, total = set(), 0
    for fields in episodes:
        total += 1
        for kind, (given, text) in _statements(fields).items():
            counts[kind][given] += 1
            if given is None:
                quotes[kind].add(text[:100])
            elif given and kind == "taxonomy":
                versions.add(text[:50])
    found: dict[str, dict[str, Any]] = {
        kind: {"given": count[True], "denied": count[False], "of": total}
        for kind, count in counts.items()
    }
    for kind, texts in quotes.items():
        found[kind] |= {"unclear": counts[kind][None], "quotes": sorted(texts)[:MOST_QUOTES]}
    if versions:
        found["taxonomy"]["versions"] = sorted(versions)[:MOST_VERSIONS]
    return found


def _statements(fields: Mapping[str, str]) -> dict[str, tuple[bool | None, str]]:
    """Of several fields of one kind, a denial counts first, and then one that is unclear."""
    ranked = []
    for name, text in fields.items():
        if kind := FIELDS.get(key := fold(name)):
            given = _is_given(kind, text)
            rank = {False: 3, None: 0 if key in REFERENCES else 2, True: 1}[given]
            ranked.append((rank, kind, given, text))
    return {kind: (given, text) for _, kind, given, text in sorted(ranked, key=itemgetter(0))}


@lru_cache(maxsize=1024)
def _is_given(kind: str, text: str) -> bool | None:
    if not text.strip():
        return False
    if kind in PERMISSIONS:
        return consent_wording.is_given(kind, text)
    return not (DENIALS.fullmatch(fold(text)) or consent_wording.is_denied(text))


def with_files(papers: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    found, names = dict(papers), list(names)
    for kind, pattern in FILES.items():
        if name := next(filter(pattern.search, names), None):
            found[kind] = found.get(kind, {}) | {"file": name[-200:]}
    return found


def finding(kind: str, papers: Mapping[str, Any]) -> tuple[bool | None, str]:
    """Of one batch. None where it says nothing, or nothing clear."""
    said = papers.get(kind, {})
    total, unclear = said.get("of", 0), said.get("unclear", 0)
    lacking = said.get("denied", 0) if "file" in said else total - said.get("given", 0) - unclear
    if len(said.get("versions", ())) > 1:
        return False, f"The episodes name the versions {', '.join(said['versions'])}."
    if lacking:
        return False, f"It is missing or denied for {lacking:,} of {total:,} episodes."
    if unclear:
        quotes = ", ".join(f"“{text}”" for text in said["quotes"])
        return None, f"It is unclear for {unclear:,} of {total:,} episodes, such as {quotes}."
    if "file" in said:
        return True, f"There is a file: {said['file']}."
    if not total:
        return None, "The data says nothing of this."
    return True, f"Every episode names {said['versions'][0] if 'versions' in said else 'it'}."
