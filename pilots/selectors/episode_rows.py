"""One page of episodes, with what the contact sheet and the table say of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.utils.text import capfirst

from inspection.checks.registry import left_unchecked
from pilots.models import CheckedEpisode, Episode, Reading
from pilots.models.episodes import StoredFindings
from pilots.rules.display_words import short_camera_names
from pilots.rules.plan import CHECKS
from pilots.selectors import episode_findings, thumbnails
from pilots.selectors.playback import Playable

MOST_EXPLAINED = 2


@dataclass(frozen=True)
class EpisodeRow:
    episode: Playable
    findings: StoredFindings
    has_camera: bool
    #: The checks without which it is unverified.
    must_run: Sequence[str] = ()

    @property
    def warnings(self) -> list[episode_findings.NamedFinding]:
        return episode_findings.warnings(self.findings, self.episode.cause)

    @property
    def issues(self) -> list[tuple[str, str]]:
        """A heading and a few words each: why it loses time, then its warnings."""
        warnings = self.warnings
        found = [*self._losses()]
        found += [_issue(CHECKS[each.check], each.reason) for each in warnings[:MOST_EXPLAINED]]
        if others := [CHECKS[each.check] for each in warnings[MOST_EXPLAINED:]]:
            found.append(("Also:", ", ".join(others)))
        return found

    def _losses(self) -> Iterator[tuple[str, str]]:
        episode = self.episode
        if isinstance(episode, Episode) and episode.cause == "review":
            yield _issue(episode.cause_label, episode.rejected_in_review)
        elif episode.cause:
            failed = self.findings.get(episode.cause)
            yield _issue(capfirst(episode.cause_label), failed["reason"] if failed else "")
        elif episode.outcome == Episode.Status.UNVERIFIED:
            outcomes = {name: each["outcome"] for name, each in self.findings.items()}
            missing = [n for n in self.must_run if left_unchecked(n, outcomes.get(n, "pass"))]
            if missing:
                yield "Not checked:", ", ".join(CHECKS[name] for name in missing)
        elif isinstance(episode, Episode) and episode.counts and episode.long_pause_seconds:
            yield "Not counted:", f"{episode.long_pause_seconds:,.1f} s of long pauses"

    @property
    def has_thumbnail(self) -> bool:
        return thumbnails.is_made(self.episode)


def _issue(title: str, reason: str) -> tuple[str, str]:
    """A reason that begins with its title, as in “Camera front is frozen”, runs on from it."""
    reason = short_camera_names(reason)
    if not reason or reason.startswith(f"{title} "):
        return title, reason.removeprefix(f"{title} ")
    return f"{title}:", reason


def of_delivery(episodes: Iterable[Episode], *, is_blind: bool) -> list[EpisodeRow]:
    page = list(episodes)
    readings = Reading.objects.filter(pk__in=[each.pk for each in page])
    read = {pk: rest for pk, *rest in readings.values_list("pk", "findings", "rows__cameras")}
    must_run = page[0].delivery.plan.must_run if page else ()
    rows = []
    for episode in page:
        findings, cameras = read.get(episode.pk, ({}, None))
        has_camera = any(not camera["absent"] for camera in cameras or [])
        shown = episode_findings.readable(findings, is_blind=is_blind)
        rows.append(EpisodeRow(episode, shown, has_camera, must_run))
    return rows


def of_check(episodes: Iterable[CheckedEpisode]) -> list[EpisodeRow]:
    return [EpisodeRow(each, each.findings, bool(each.cameras)) for each in episodes]
