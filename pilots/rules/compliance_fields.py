"""Calibration, consent, licence and taxonomy version, as far as a batch itself gives them.

Only presence is measured. Whether a licence is fit for the purpose is a person's to say.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from sheets.columns import fold
from sheets.values import is_no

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
_PAPER = "(consent|licen[cs]e|calibration)"
#: Of folded text. Only its start counts, since "signed, not withdrawn" is no denial.
DENIALS = re.compile(
    rf"|no|n|false|0|none|null|na|nan|no{_PAPER}.*"
    rf"|{_PAPER}?(unknown|missing|absent|pending|awaiting|tbd|withdrawn|revoked|expired|refused"
    r"|rejected|denied|declined|unsigned|unlicensed|uncalibrated|not[a-z]).*"
)
MOST_VERSIONS = 5


def stated(episodes: Iterable[Mapping[str, str]]) -> dict[str, dict[str, Any]]:
    """From each episode's fields: how many give a kind or deny it, and the versions named."""
    given: Counter[str] = Counter()
    denied: Counter[str] = Counter()
    versions, total = set(), 0
    for fields in episodes:
        total += 1
        said = {FIELDS[key]: text for name, text in fields.items() if (key := fold(name)) in FIELDS}
        for kind, text in said.items():
            is_denial = is_no(text) or DENIALS.fullmatch(fold(text))
            (denied if is_denial else given)[kind] += 1
            if kind == "taxonomy" and not is_denial:
                versions.add(text[:50])
    found: dict[str, dict[str, Any]] = {
        kind: {"given": given[kind], "denied": denied[kind], "of": total} for kind in given + denied
    }
    if versions:
        found["taxonomy"]["versions"] = sorted(versions)[:MOST_VERSIONS]
    return found


def with_files(papers: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    found, names = dict(papers), list(names)
    for kind, pattern in FILES.items():
        if name := next(filter(pattern.search, names), None):
            found[kind] = found.get(kind, {}) | {"file": name[-200:]}
    return found


def finding(kind: str, papers: Mapping[str, Any]) -> tuple[bool | None, str]:
    """Of one batch. None where it says nothing."""
    said = papers.get(kind, {})
    given, total = said.get("given", 0), said.get("of", 0)
    if len(said.get("versions", ())) > 1:
        return False, f"The episodes name the versions {', '.join(said['versions'])}."
    if "file" in said and not said.get("denied"):
        return True, f"There is a file: {said['file']}."
    if not total:
        return None, "The data says nothing of this."
    if given < total:
        lacking = said["denied"] if "file" in said else total - given
        return False, f"It is missing or denied for {lacking:,} of {total:,} episodes."
    return True, f"Every episode names {said['versions'][0] if 'versions' in said else 'it'}."
