from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from django import template
from django.urls import reverse
from django.utils import timezone

from core.templatetags.display import number
from pilots.models import Delivery, Episode
from pilots.rules import display_words, effects, figures, lateness
from pilots.rules.evidence import PairedTrials, Trials
from pilots.rules.hours_flow import Step
from pilots.rules.metrics import Metric
from pilots.rules.plan import CHECKS
from pilots.selectors import playback, policy_trials

register = template.Library()

TONES = figures.TONES | {
    "usable": "good",
    "accepted": "good",
    "rejected": "bad",
    "sent_back": "bad",
    "unverified": "warn",
    "warn": "warn",
    "repeat": "off",
    "returned": "off",
    "superseded": "off",
}


@register.filter
def shown(metric: Metric) -> figures.MetricDisplay:
    return figures.MetricDisplay(metric)


@register.filter
def effect(metric: Metric, trials: Trials | PairedTrials | None = None) -> str:
    """The policy delta in plain words. Empty for any other metric."""
    return effects.sentence(metric, trials)


@register.filter
def reworded(reasons: Sequence[str]) -> list[str]:
    return [display_words.reworded(each) for each in reasons]


@register.filter
def plainly(stored: str) -> str:
    return display_words.reworded(stored)


@register.filter
def short_camera_names(text: str) -> str:
    return display_words.short_camera_names(text)


@register.filter
def trials_after_acceptance(lot: Delivery) -> policy_trials.TrialComparison | None:
    tried = policy_trials.of_whole(lot) if lot.state == Delivery.State.ACCEPTED else None
    return tried if tried and tried.imported.after_acceptance else None


@register.simple_tag
def drawing(metric: Metric, among: Sequence[Metric], width: str) -> dict[str, str]:
    return figures.MetricDisplay(metric).drawing(among, int(width))


@register.simple_tag
def step_url(delivery: Delivery, step: Step) -> str:
    """The page that holds what is behind a step of the hours, if there is one."""
    if route := {"estimated": "review", "restored": "appeals"}.get(step.key):
        return reverse(route, args=[delivery.pk])
    return "" if step.filters is None else episodes_url(delivery, step.filters)


@register.simple_tag
def episodes_url(delivery: Delivery, filters: dict[str, str]) -> str:
    return reverse("episodes", args=[delivery.pk], query=filters)


@register.filter
def step_tone(step: Step) -> str:
    tones = {"usable": "good", "restored": "good", "payable": "info", "allowed": "warn"}
    return tones.get(step.key) or ("bad" if step.kind == "loss" else "series-7")


@register.filter
def tone(value: str) -> str:
    return TONES.get(value, "idle")


@register.filter
def words(value: str) -> str:
    return {"warn": "Warning"}.get(value) or value.replace("_", " ").capitalize()


@register.filter
def quoted(text: object) -> str:
    return figures.without_backticks(display_words.short_camera_names(str(text)))


@register.filter
def check_name(key: str) -> str:
    return CHECKS.get(key, key)


@register.filter
def check_shares(report: Mapping[str, Any]) -> dict[str, Sequence[object]]:
    """The checks, by the share of the hours that each could run on."""
    stored = report.get("checked_share", {})
    shares = [(name, stored[key]) for key, name in CHECKS.items() if key in stored]
    return {
        "always": [name for name, share in shares if share == 1],
        "partly": [(name, share) for name, share in shares if share and share != 1],
        "never": [name for name, share in shares if not share],
    }


@register.filter
def duration(hours: Decimal | float | None) -> str:
    """Hours, or minutes where a figure in hours would read as nothing."""
    if hours is None:
        return "–"
    if not _is_under_an_hour(hours):
        return f"{hours:,.1f}\N{NO-BREAK SPACE}h"
    if hours * 60 >= 1:
        return f"{hours * 60:.1f}\N{NO-BREAK SPACE}min"
    return f"{hours * 3600:.1f}\N{NO-BREAK SPACE}s"


@register.filter
def is_years_away(finish: date | None) -> bool:
    return lateness.is_years_away(finish, timezone.localdate())


@register.filter
def in_hours(hours: Decimal | None, places: int) -> str:
    """For a figure that is known to be in hours: only one that would read as nothing has a unit."""
    return duration(hours) if _is_under_an_hour(hours) else number(hours, places)


@register.filter
def hours_in_words(hours: Decimal, places: int) -> str:
    return duration(hours) if _is_under_an_hour(hours) else f"{number(hours, places)} hours"


def _is_under_an_hour(hours: Decimal | float | None) -> bool:
    # A template gives "" for a figure that is missing.
    return 0 < hours < 1 if hours else False


@register.filter
def share_of(part: Decimal, whole: Decimal) -> Decimal | None:
    return part / whole if whole else None


@register.filter
def width(share: Decimal | float | None) -> str:
    """For an SVG attribute."""
    return f"{(share or 0) * 100:.2f}%"


@register.filter
def cameras(episode: Episode) -> list[str]:
    return playback.cameras(episode)


@register.filter
def in_lines(names: list[str]) -> list[list[str]]:
    """The time to lay out a paragraph of a PDF grows with the square of its length."""
    return [names[at : at + 100] for at in range(0, len(names), 100)]
