"""What the side bar and the lists show of a purchase to somebody whose roles in it are limited."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.urls import reverse

from core.db.prefetching import prefetch
from core.models import User
from procurement import access
from procurement.access import limited
from procurement.models import Purchase, Stage
from tengate.dashboard import summaries
from tengate.dashboard.overview import Overview
from tengate.models import Summary

#: The pages under the stages, by the name of their route.
OTHER_PAGES = (
    ("comparison", "Comparison"),
    ("invoices", "Invoices"),
    ("team", "Team"),
    ("activity", "Activity"),
)


@dataclass(frozen=True)
class Title:
    """In place of an `Overview`, whose steps and summaries tell of prices and marks."""

    purchase: Purchase
    roles: list[str]


def side_bar(user: User, purchase: Purchase) -> list[tuple[str, str]]:
    """The pages under the stages that would let this person in."""
    held, pages = access.roles(user, purchase), list(OTHER_PAGES)
    if access.is_limited(user, purchase) and purchase.has_stage(Stage.GATES):
        pages.insert(0, ("gates", "Your gates"))
    return [page for page in pages if limited.opens(held, reverse(page[0], args=[purchase.pk]))]


def listed(user: User, rows: Iterable[Summary]) -> list[Overview | Title]:
    overviews, confined = summaries.as_overviews(rows), limited.confined_in(user)
    prefetch([each.purchase for each in overviews if each.purchase.pk in confined], "memberships")
    return [
        Title(each.purchase, [role.label for role in each.purchase.team.get(user, [])])
        if each.purchase.pk in confined
        else each
        for each in overviews
    ]
