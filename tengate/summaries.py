"""Each purchase's stages, steps and dealings, kept so that a list need not work them all out.

A summary is stale once its chain's revision has moved, a deadline has passed, or the code has
changed. Every read renews the stale ones first, and a worker does so ahead of the readers.
"""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from core.models import Chain, Entry, User
from decisions import dealings
from decisions.access import may_read
from decisions.models import Decision
from decisions.rules import track_record
from procurement.models import Membership, Purchase, Stage
from procurement.models.rfp import Rfp
from procurement.stages import Progress, State, Step
from tengate.models import Dealing, Summary, Undeclared, Waiting
from tengate.overview import Overview, overviews

#: The packages whose code and data decide what a summary says.
SOURCES = ("core", "procurement", "scorecards", "pilots", "decisions", "tengate")
AT_ONCE = 25


class Purchases:
    """The purchases in which one person holds a role, as they stand now."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.ids = user.memberships.values("purchase")
        _renew_stale(user.memberships.values_list("purchase", flat=True), "purchase")

    def all(self) -> QuerySet[Summary]:
        return Summary.objects.filter(pk__in=self.ids)

    def running(self) -> QuerySet[Summary]:
        """Those that are open, or signed with something left to do."""
        return self.all().filter(Q(is_open=True) | Q(has_steps=True))

    def waiting(self) -> QuerySet[Waiting]:
        rows = Waiting.objects.filter(person=self.user, purchase__in=self.ids)
        return rows.select_related("purchase").defer("purchase__questions")


def waiting(user: User) -> QuerySet[Waiting]:
    """The steps that this person holds, the newest purchase first."""
    return Purchases(user).waiting()


def as_overviews(summaries: Iterable[Summary]) -> list[Overview]:
    kept = {each.pk: each.stages for each in summaries}
    steps = [step for stages in kept.values() for item in stages for step in item["steps"]]
    people = User.objects.in_bulk({pk for step in steps for pk in step["holders"]})
    purchases = Purchase.objects.defer("questions").in_bulk(kept)
    return [
        Overview(purchases[pk], [_progress(item, people) for item in stages])
        for pk, stages in kept.items()
    ]


def outline(purchase: Purchase) -> list[Progress]:
    """The stages' states and links, for the side bar. It stores nothing, so waits for no lock."""
    if kept := _fresh().filter(pk=purchase.pk).first():
        return [_progress(item | {"steps": []}, {}) for item in kept.stages]
    # Read afresh: after a refusal, the page's own instance may hold what was rolled back.
    return overviews(Purchase.objects.filter(pk=purchase.pk).select_related("chain"))[0].stages


def renew(purchases: QuerySet[Purchase]) -> None:
    """Work out again those that are stale."""
    _renew_stale(purchases.values_list("pk", flat=True), "pk")


def outdate_for(instance: User, update_fields: frozenset[str] | None, **signal: Any) -> None:
    """Before a person is saved: steps name people, and pass over the deactivated."""
    if update_fields and not update_fields & {"name", "is_active"}:
        return
    before = User.objects.filter(pk=instance.pk).values_list("name", "is_active").first()
    if before and before != (instance.name, instance.is_active):
        member = Membership.objects.filter(person=instance).values("purchase")
        # Somebody who has left a team is still named for what they did, or left undone.
        acted = Entry.objects.filter(actor=instance).values("chain")
        named = Waiting.objects.filter(text__contains=before[0]).values("purchase")
        chains = Chain.objects.filter(
            Q(purchase__in=member) | Q(purchase__in=named) | Q(pk__in=acted)
        )
        chains.update(revision=F("revision") + 1)


def _fresh() -> QuerySet[Summary]:
    in_time = Q(good_until=None) | Q(good_until__gt=timezone.now())
    return Summary.objects.filter(in_time, revision=F("chain__revision"), build=_build())


@cache
def _build() -> str:
    root, digest = Path(__file__).parents[1], hashlib.sha256(settings.TIME_ZONE.encode())
    for package in SOURCES:
        for path in sorted((root / package).rglob("*")):
            if path.suffix in (".py", ".yaml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _renew_stale(ids: QuerySet[Any, int], field: str) -> None:
    fresh = _fresh().filter(pk=OuterRef(field))
    stale = sorted(set(ids.filter(~Exists(fresh)).order_by()))
    for start in range(0, len(stale), AT_ONCE):
        _renew(stale[start : start + AT_ONCE])


def _renew(ids: Sequence[int]) -> None:
    # Revisions and the time are read first, so a change in mid-reading leaves the summary stale.
    now = timezone.now()
    found = overviews(Purchase.objects.filter(pk__in=ids).select_related("chain"))
    summaries = [_summary(each, now) for each in found]
    steps = [row for each in found for row in _waiting(each)]
    purchases = [each.purchase for each in found]
    dealt = [_dealing(each) for each in dealings.of(purchases)]
    undeclared = [
        Undeclared(purchase=purchase, person=person)
        for purchase in purchases
        for person in purchase.team
        if person.is_active and not may_read(person, purchase)
    ]
    with transaction.atomic():
        Summary.objects.bulk_create(summaries, ignore_conflicts=True)
        stored = Summary.objects.filter(pk__in=ids).select_for_update()
        revisions = dict(stored.values_list("pk", "revision"))
        # Somebody else may have stored a later one meanwhile.
        latest = {each.pk: each for each in summaries if each.revision >= revisions[each.pk]}
        Summary.objects.bulk_create(
            latest.values(),
            update_conflicts=True,
            unique_fields=["purchase"],
            update_fields=["revision", "build", "good_until", "is_open", "has_steps", "stages"],
        )
        _replace(Waiting, steps, latest)
        _replace(Dealing, dealt, latest)
        _replace(Undeclared, undeclared, latest)


def _replace(model: type[Any], rows: Iterable[Any], purchases: dict[int, Summary]) -> None:
    model.objects.filter(purchase__in=purchases).delete()
    model.objects.bulk_create(row for row in rows if row.purchase_id in purchases)


def _summary(overview: Overview, now: datetime) -> Summary:
    purchase = overview.purchase
    return Summary(
        purchase=purchase,
        chain=purchase.chain,
        revision=purchase.chain.revision,
        build=_build(),
        good_until=_good_until(purchase, now),
        is_open=purchase.is_open,
        has_steps=bool(overview.steps),
        stages=[
            vars(item) | {"steps": [_step(step) for step in item.steps]} for item in overview.stages
        ],
    )


def _good_until(purchase: Purchase, now: datetime) -> datetime | None:
    # The job that seals a record can fail without taking the purchase's lock.
    if any(each.state == Decision.State.SEALING for each in purchase.decisions.all()):
        return now
    rfp = Rfp.of(purchase)
    return rfp.deadline if rfp and rfp.deadline >= now else None


def _step(step: Step) -> dict[str, object]:
    return vars(step) | {"holders": [person.pk for person in step.holders]}


def _progress(item: dict[str, Any], people: dict[int, User]) -> Progress:
    steps = [
        Step(**step | {"holders": [people[pk] for pk in step["holders"]]}) for step in item["steps"]
    ]
    return Progress(Stage(item["stage"]), State(item["state"]), item["summary"], item["url"], steps)


def _waiting(overview: Overview) -> list[Waiting]:
    return [
        Waiting(
            purchase=overview.purchase,
            person=person,
            stage=at.stage,
            text=step.text,
            url=step.url,
            topic=step.key,
        )
        for at in overview.stages
        for step in at.steps
        for person in dict.fromkeys(step.holders)
    ]


def _dealing(dealing: track_record.Dealing) -> Dealing:
    return Dealing(
        purchase_id=dealing.purchase,
        vendor_id=dealing.vendor_id,
        has_offer=dealing.has_offer,
        pilots=len(dealing.pilots),
        pilots_passed=dealing.pilots.count("pass"),
        lots_accepted=dealing.lots_accepted,
        lots_sent_back=dealing.lots_sent_back,
        yield_gap="" if dealing.yield_gap is None else str(dealing.yield_gap),
        content=dealing.to_json(),
        **{name: str(value) for name, value in dealing.outlay._asdict().items()}
        if dealing.outlay
        else {},
    )
