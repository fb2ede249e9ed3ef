"""Finds purchases, vendors, offers, deliveries and episodes by their names.

Only names are read: never an answer, a price or a mark, and never an episode's task, which
reviewers label blind. What is found therefore cannot depend on anything sealed.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import Any

from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.db.models.functions import Lower
from django.urls import reverse

from core.models import User
from pilots.models import Delivery, Episode
from procurement import access
from procurement.access import limited
from procurement.models import Offer, Vendor

MOST_CHARACTERS = 200
#: Each word is another comparison on every episode.
MOST_WORDS = 10
MOST_HITS = 100
#: "lot 3" or "pilot", as words of their own.
DELIVERY = re.compile(
    rf"(?<!\S)({'|'.join(Delivery.Kind.values)})s?(?:\s*([0-9]{{1,6}}))?(?!\S)", re.I | re.A
)
EPISODE_FIELDS = ("name", "operator", "rig", "site")


class Kind(models.TextChoices):
    PURCHASE = "purchase", "Purchases"
    VENDOR = "vendor", "Vendors"
    OFFER = "offer", "Offers"
    DELIVERY = "delivery", "Lots, pilots and samples"
    EPISODE = "episode", "Episodes"


@dataclass(frozen=True)
class Hit:
    kind: Kind
    id: int
    title: str
    detail: str
    url: str


@dataclass(frozen=True)
class Group:
    kind: Kind
    hits: list[Hit]
    has_more: bool


def find(user: User, text: str, *, kinds: Iterable[Kind] = Kind, limit: int) -> list[Group]:
    """Up to `limit` of each kind, for text that `fault` accepts. Every word has to match."""
    finders = {
        Kind.PURCHASE: _purchases,
        Kind.VENDOR: _vendors,
        Kind.OFFER: _offers,
        Kind.DELIVERY: _deliveries,
        Kind.EPISODE: _episodes,
    }
    found = {kind: list(finders[kind](user, text, limit + 1)) for kind in kinds}
    return [Group(kind, hits[:limit], len(hits) > limit) for kind, hits in found.items() if hits]


def fault(text: str) -> str:
    return f"Search for at most {MOST_WORDS} words." if len(text.split()) > MOST_WORDS else ""


def _purchases(user: User, text: str, limit: int) -> Iterator[Hit]:
    rows = access.purchases(user).filter(_each(text.split(), "title")).defer("questions")
    for row in rows.order_by(_exact_first("title", [text]), "-pk")[:limit]:
        yield Hit(Kind.PURCHASE, row.pk, row.title, row.get_state_display(), row.get_absolute_url())


def _vendors(user: User, text: str, limit: int) -> Iterator[Hit]:
    bids = Offer.objects.filter(purchase__in=limited.read_in_full(user), vendor=OuterRef("pk"))
    rows = Vendor.objects.filter(_each(text.split(), "name"), Exists(bids))
    for row in rows.order_by(_exact_first("name", [text]), Lower("name"))[:limit]:
        url = reverse("track_record", args=[row.pk])
        yield Hit(Kind.VENDOR, row.pk, row.name, "Track record", url)


def _offers(user: User, text: str, limit: int) -> Iterator[Hit]:
    """The purchase's title only narrows, or it would bring up every offer in the purchase."""
    words, readable = text.split(), Q(pk__in=access.offers_in_reach(user))
    rows = Offer.objects.filter(
        readable | Q(pk__in=access.offers_to_counsel(user)),
        _any(words, "vendor__name"),
        _each(words, "vendor__name", "purchase__title"),
    ).annotate(is_readable=readable)
    columns = ("pk", "vendor__name", "purchase__title", "state", "is_readable")
    for pk, vendor, title, state, is_readable in rows.order_by("-pk").values_list(*columns)[:limit]:
        url = reverse("offer" if is_readable else "gate_review", args=[pk])
        yield Hit(Kind.OFFER, pk, vendor, f"{title} · {Offer.State(state).label}", url)


def _deliveries(user: User, text: str, limit: int) -> Iterator[Hit]:
    rows, words = _named_deliveries(user, text)
    if not DELIVERY.search(text):
        rows = rows.filter(_any(words, "offer__vendor__name"))
    rows = rows.filter(_of_offer(words)).order_by("-pk")
    columns = ("pk", "kind", "number", "offer__vendor__name", "offer__purchase__title")
    for pk, kind, number, vendor, title in rows.values_list(*columns)[:limit]:
        name = f"{vendor} · {Delivery(kind=kind, number=number).title}"
        yield Hit(Kind.DELIVERY, pk, name, title, reverse("delivery", args=[pk]))


def _episodes(user: User, text: str, limit: int) -> Iterator[Hit]:
    """One word has to be the episode's own. The others may name its vendor, purchase or lot."""
    deliveries, words = _named_deliveries(user, text)
    if not words:
        return
    rows = Episode.objects.filter(_any(words, *EPISODE_FIELDS), delivery__in=deliveries)
    for word in words if len(words) > 1 else ():
        theirs = Delivery.objects.filter(_of_offer([word]))
        rows = rows.filter(Q(delivery__in=theirs) | _any([word], *EPISODE_FIELDS))
    ordered = rows.order_by(_exact_first("name", [text, *words]), "-delivery_id", "pk")
    # Joined afterwards, to the few that are shown.
    ids = list(ordered.values_list("pk", flat=True)[:limit])
    offer = ("delivery__offer__vendor__name", "delivery__offer__purchase__title")
    columns = ("pk", "delivery__kind", "delivery__number", *offer, *EPISODE_FIELDS)
    shown = {pk: rest for pk, *rest in Episode.objects.filter(pk__in=ids).values_list(*columns)}
    for pk in ids:
        kind, number, vendor, title, name, *made_by = shown[pk]
        parts = [vendor, Delivery(kind=kind, number=number).title, title, *filter(None, made_by)]
        yield Hit(Kind.EPISODE, pk, name, " · ".join(parts), reverse("episode", args=[pk]))


def _named_deliveries(user: User, text: str) -> tuple[QuerySet[Delivery], list[str]]:
    """Those in reach, narrowed by "lot 3" or the like, and the words that are left."""
    rows = Delivery.objects.filter(offer__in=access.offers_in_reach(user))
    if named := DELIVERY.search(text):
        rows = rows.filter(kind=named[1].lower())
        rows = rows.filter(number=int(named[2])) if named[2] else rows
    return rows, DELIVERY.sub("", text, count=1).split()


def _of_offer(words: list[str]) -> Q:
    return _each(words, "offer__vendor__name", "offer__purchase__title")


def _each(words: list[str], *fields: str) -> Q:
    return reduce(and_, (_any([word], *fields) for word in words), Q())


def _any(words: list[str], *fields: str) -> Q:
    tests = [
        Q(**{f"{field}__icontains": spelling})
        for word in words
        for spelling in _spellings(word)
        for field in fields
    ]
    return reduce(or_, tests, Q())


def _spellings(word: str) -> list[str]:
    """SQLite ignores case in ASCII alone."""
    return [word] if word.isascii() else sorted({word, word.lower(), word.upper(), word.title()})


def _exact_first(field: str, texts: list[str]) -> Any:
    exact = reduce(or_, (Q(**{f"{field}__iexact": text}) for text in dict.fromkeys(texts)))
    return Case(When(exact, then=0), default=1)
