from django import template

from inspection.probe import ProbeFinding
from training.rules import probes

register = template.Library()

#: Of the axis in templates/training/probes/finding.html.
MARGIN, WIDTH = 6, 288


@register.filter
def probe_tone(finding: ProbeFinding) -> str:
    return probes.tone(finding)


@register.filter
def probe_place(change: float) -> str:
    return f"{MARGIN + probes.place(change, WIDTH):.1f}"
