"""The five tabs of a sample, pilot or lot, and the pages under each."""

from typing import NamedTuple

from django import template
from django.urls import reverse

from pilots.models import Delivery

register = template.Library()

#: Each tab's pages, by route. The tab opens the first.
TABS = {
    "Results": {
        "delivery": "Summary",
        "delivery_breakdown": "Breakdown",
        "delivery_pipeline": "Processing checks",
        "delivery_report": "Report",
        "delivery_plan": "Plan",
    },
    "Data": {"delivery_data": "Data"},
    "Episodes": {"episodes": "Episodes"},
    "Review": {"review": "Sample", "appeals": "Appeals"},
    "Training": {"delivery_trials": "Trials", "probes": "Probe", "training_runs": "Runs"},
}
#: The pages of one run or probe, under the page that shows the latest.
LISTED_UNDER = {"training_run": "training_runs", "probe": "probes"}


class Link(NamedTuple):
    label: str
    url: str
    is_current: bool


class Tabs(NamedTuple):
    tabs: list[Link]
    #: Of the current tab. Empty if it has only one.
    pages: list[Link]


@register.simple_tag
def delivery_tabs(delivery: Delivery, route: str) -> Tabs:
    """`route` is the name of the page's own route, which is listed even where it is not in use."""
    route = LISTED_UNDER.get(route, route)
    in_use = {
        "delivery_pipeline": delivery.plan.pipeline_gates,
        "appeals": delivery.shared and delivery.kind != Delivery.Kind.SAMPLE,
    }
    tabs, current = [], []
    for label, routes in TABS.items():
        pages = [
            Link(title, reverse(name, args=[delivery.pk]), name == route)
            for name, title in routes.items()
            if in_use.get(name, True) or name == route
        ]
        tabs.append(Link(label, pages[0].url, route in routes))
        if route in routes and len(pages) > 1:
            current = pages
    return Tabs(tabs, current)
