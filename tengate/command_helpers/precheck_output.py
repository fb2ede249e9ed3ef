"""What `tengate inspect --spec` adds to the report, as text and as JSON."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from inspection.reports.summary import WIDTH
from pilots.rules.figures import without_backticks
from pilots.rules.plan import CHECKS
from pilots.rules.precheck import Precheck, RequirementOutcome
from pilots.rules.readings import REJECTED, REPEAT, UNVERIFIED, USABLE
from procurement.rules.spec import Level
from sheets.words import count, plural

ORDER = ("missed", "unproven", "met")
VERDICTS = {
    "pass": "Passes the automated checks. The buyer's review can still reject episodes.",
    "fail": "Fails.",
    "incomplete": "Cannot pass as it is.",
}
PROVISIONAL = "Nothing fails so far. Run it without --no-video for a verdict."


def as_json(check: Precheck) -> dict[str, Any]:
    return check.to_json()


def as_text(check: Precheck) -> str:
    verdict = VERDICTS[check.verdict]
    if check.verdict == "incomplete" and not check.falls_short:
        verdict = PROVISIONAL
    heading = _printable(f"Against {check.acceptance.title or 'the spec'}")
    lines = [heading, *map(_indented, _findings(check)), "", verdict]
    return "\n".join([*lines, *map(_indented, [*check.failures, *check.obstacles])])


def _findings(check: Precheck) -> Iterator[str]:
    statuses = check.statuses
    parts = [f"{statuses[USABLE]:,} usable", f"{statuses[REJECTED]:,} rejected"]
    parts += [f"{statuses[UNVERIFIED]:,} unverified"] * bool(statuses[UNVERIFIED])
    if repeats := statuses[REPEAT]:
        parts.append(f"{count(repeats, 'repeat')}, which the yield leaves out")
    yield f"Episodes: {', '.join(parts)}."
    enforced = check.acceptance.enforced
    spared = Counter(
        name
        for episode in check.report.episodes
        for name, finding in episode.checks.items()
        if finding.outcome == "fail" and name not in enforced
    )
    for name, number in spared.items():
        fail = plural(number, "fails", "fail")
        failed = f"the check “{CHECKS.get(name, name)}”"
        yield f"{count(number, 'episode')} {fail} {failed}, which this plan does not enforce."
    for outcome in ORDER:
        yield from (_line(each) for each in check.requirements if each.outcome == outcome)
    if left := [e.requirement.label for e in check.requirements if e.outcome == "not_measured"]:
        yield f"Not measured here: {'; '.join(left)}."


def _line(each: RequirementOutcome) -> str:
    assert each.measured is not None
    needs = "needs" if each.requirement.level == Level.REQUIRED else "prefers"
    figures = f"{each.measured.figure}; the buyer {needs} {each.limit}"
    return f"{each.outcome.capitalize()}: {each.requirement.label}: {figures}. {each.measured.note}"


def _indented(text: str) -> str:
    text = without_backticks(_printable(text))
    return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="    ")


def _printable(text: str) -> str:
    """The buyer wrote the title and the labels, and must not be able to redraw the terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
