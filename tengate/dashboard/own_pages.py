"""What the side bar and the lists show of a purchase to somebody whose roles in it are limited."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.urls import reverse

from core.db.prefetching import prefetch
from core.models import User
from procurement import access
from procurement.access import limited
from procurement.models import Purchase
from procurement.models.purchases import LIMITED_ROLES
from tengate.dashboard import summaries
from tengate.dashboard.overview import Overview
from tengate.models import Summary

#: The pages under the stages, by the name of their route.
OTHER_PAGES = (
    ("comparison", "Comparison"),
    ("lots", "Lots"),
    ("team", "Team"),
    ("activity", "Activity"),
)


@dataclass(frozen=True)
class Title:
    """In place of an `Overview`, whose steps and summaries tell of prices and marks."""

    purchase: Purchase
    roles: list[str]


def of(user: User, purchase: Purchase) -> list[tuple[str, str]]:
    """The pages under the stages that would let this person in."""
    held = access.roles(user, purchase)
    return [
        page for page in OTHER_PAGES if limited.opens(held, reverse(page[0], args=[purchase.pk]))
    ]


def listed(user: User, rows: Iterable[Summary]) -> list[Overview | Title]:
    overviews = summaries.as_overviews(rows)
    if not overviews or not limited.held(user) & LIMITED_ROLES:
        return list(overviews)
    prefetch([each.purchase for each in overviews], "memberships")
    return [
        Title(each.purchase, [role.label for role in each.purchase.team.get(user, [])])
        if access.is_limited(user, each.purchase)
        else each
        for each in overviews
    ]
