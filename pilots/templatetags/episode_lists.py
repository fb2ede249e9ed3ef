from collections.abc import Iterable

from django import template

from inspection.checks.findings import StoredFinding
from pilots.models import CheckedEpisode
from pilots.rules.readings import NEED_ATTENTION
from pilots.selectors import episode_findings, episode_rows
from pilots.selectors.episode_findings import NamedFinding

register = template.Library()


@register.filter
def by_attention(findings: Iterable[tuple[str, StoredFinding]]) -> dict[str, list[NamedFinding]]:
    found = episode_findings.worst_first(dict(findings))
    return {
        "attention": [each for each in found if each.outcome in NEED_ATTENTION],
        "not_checked": [each for each in found if each.outcome == "not_checked"],
        "passed": [each for each in found if each.outcome == "pass"],
    }


@register.filter
def warnings_besides(
    findings: Iterable[tuple[str, StoredFinding]], cause: str
) -> list[NamedFinding]:
    return episode_findings.warnings(dict(findings), cause)


@register.filter
def checked_rows(episodes: Iterable[CheckedEpisode]) -> list[episode_rows.EpisodeRow]:
    return episode_rows.of_check(episodes)


@register.simple_tag
def shows_pictures(rows: Iterable[episode_rows.EpisodeRow], view: str) -> bool:
    """The contact sheet, unless the table was chosen or there is nothing to picture."""
    return view == "sheet" or (view != "table" and any(row.has_camera for row in rows))
