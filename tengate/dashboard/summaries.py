"""Each purchase's stages, steps and dealings, kept so that a list need not work them all out.

A summary is stale once its chain's revision has moved, a deadline has passed, a day of delivery has
ended, or `VERSION` has changed. Every read renews the stale ones first, and a worker does so ahead
of the readers.
"""

import threading
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from billing.selectors import spend
from core import canonical
from core.db.prefetching import fetch, prefetch
from core.models import Chain, User
from decisions.access import may_read
from decisions.models import Decision
from decisions.rules import track_record
from decisions.selectors import vendor_history
from procurement import access
from procurement.access import limited
from procurement.models import Membership, Offer, Purchase, Stage
from procurement.models.rfp import Rfp
from procurement.progress.steps import Priority, Progress, State, Step
from tengate.dashboard.overview import Overview, overviews
from tengate.models import Dealing, Spend, Summary, Undeclared, Waiting

#: Raise it with any change to what a summary holds; tests/tengate/test_summary_version.py checks.
VERSION = 7
#: From a purchase to each person whom its summary reads, who may have left the team.
PEOPLE = (
    "memberships__person",
    "gate_assignments__person",
    "offers__scorecards__scorer",
    "offers__scorecards__deputy",
    "offers__agreed_marks__made_by",
    "offers__referrals__referee",
    "decisions__author",
    "decisions__signers",
)
#: Purchases that are worked out and stored together.
AT_ONCE = 25
#: Otherwise each request that arrives during a renewal would repeat it.
_renewing = threading.Lock()


class Purchases:
    """The purchases in which one person holds a role, as they stand now."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.ids = access.memberships(user).values("purchase")
        _renew_stale(Membership.objects.filter(person=user), "purchase__")

    def all(self) -> QuerySet[Summary]:
        return Summary.objects.filter(pk__in=self.ids)

    def running(self) -> QuerySet[Summary]:
        """Those that are open or in delivery, or signed with something left to do."""
        return self.all().filter(Q(is_open=True) | Q(has_steps=True))

    def finished(self) -> QuerySet[Summary]:
        return self.all().filter(is_open=False, has_steps=False)

    def matching(self, words: str) -> Q:
        """Filters summaries by title or vendor. Finance and counsel are not told who bids."""
        readable = Offer.objects.filter(purchase__in=limited.read_in_full(self.user))
        bids = readable.filter(vendor__name__icontains=words)
        return Q(purchase__title__icontains=words) | Q(pk__in=bids.values("purchase"))

    def waiting(self) -> QuerySet[Waiting]:
        rows = Waiting.objects.filter(person=self.user, purchase__in=self.ids)
        return rows.select_related("purchase").defer("purchase__questions")


def waiting(user: User) -> QuerySet[Waiting]:
    """The steps that this person holds, the newest purchase first."""
    return Purchases(user).waiting()


def as_overviews(summaries: Iterable[Summary]) -> list[Overview]:
    kept = {each.pk: each.stages for each in summaries}
    people = _holders([item for stages in kept.values() for item in stages])
    purchases = Purchase.objects.select_related("created_by").defer("questions").in_bulk(kept)
    return [
        Overview(purchases[pk], [_progress(item, people) for item in stages])
        for pk, stages in kept.items()
    ]


def current(purchase: Purchase) -> Overview:
    """From the summary, or else worked out. It stores nothing, so waits for no lock."""
    if kept := _fresh_stages(purchase):
        people = _holders(kept)
        return Overview(purchase, [_progress(item, people) for item in kept])
    return overviews([purchase])[0]


def dealings(purchase: Purchase) -> list[track_record.Dealing]:
    """Each vendor's part, with its results. It too stores nothing."""
    if _fresh_stages(purchase):
        return [row.document for row in Dealing.objects.filter(purchase=purchase)]
    return vendor_history.dealings([purchase])


def outline(purchase: Purchase, *, is_current: bool = False) -> list[Progress]:
    """The stages' states and links, for the side bar. It too stores nothing.

    `is_current` says that nothing was changed or rolled back since the instance was read, so
    that what the page has loaded need not be read again.
    """
    if kept := _fresh_stages(purchase):
        return [_progress(item | {"steps": []}, {}) for item in kept]
    return overviews([purchase if is_current else Purchase.objects.get(pk=purchase.pk)])[0].stages


def renew(purchases: QuerySet[Purchase]) -> None:
    """Work out again those that are stale."""
    _renew_stale(purchases, "")


def outdate_for(instance: User, update_fields: frozenset[str] | None, **signal: Any) -> None:
    """Before a person is saved: steps name people, and pass over the deactivated."""
    if update_fields and not update_fields & {"name", "is_active"}:
        return
    before = User.objects.filter(pk=instance.pk).values_list("name", "is_active").first()
    if before and before != (instance.name, instance.is_active):
        involved = Q()
        for path in PEOPLE:
            involved |= Q(pk__in=Purchase.objects.filter(**{path: instance}).values("chain"))
        Chain.objects.filter(involved).update(revision=F("revision") + 1)


@cache
def _build() -> str:
    """Summaries hold times in words, so the time zone counts too."""
    return f"{VERSION}-{canonical.hash_text(settings.TIME_ZONE)[:8]}"


def _is_fresh(build: str | None, revision: int, good_until: datetime | None, chain: int) -> bool:
    in_time = good_until is None or good_until > timezone.now()
    return build == _build() and revision == chain and in_time


def _fresh_stages(purchase: Purchase) -> list[dict[str, Any]] | None:
    for kept in fetch(Summary, [purchase.pk]):
        [chain] = fetch(Chain, [kept.chain_id])
        if _is_fresh(kept.build, kept.revision, kept.good_until, chain.revision):
            return kept.stages
    return None


def _stale(rows: QuerySet[Any], path: str) -> list[int]:
    """Ids of purchases. `path` leads to them from `rows`."""
    columns = ("pk", "summary__build", "summary__revision", "summary__good_until")
    found = rows.order_by().values_list(*(path + each for each in (*columns, "chain__revision")))
    return sorted({pk for pk, *state in found if not _is_fresh(*state)})


def _renew_stale(rows: QuerySet[Any], path: str) -> None:
    stale = _stale(rows, path)
    for start in range(0, len(stale), AT_ONCE):
        ids = stale[start : start + AT_ONCE]
        was_busy = _renewing.locked()
        with _renewing:
            # The thread that was ahead has probably renewed the same ones.
            if ids := _stale(Purchase.objects.filter(pk__in=ids), "") if was_busy else ids:
                _renew(ids)


def _renew(ids: Sequence[int]) -> None:
    # Revisions and the time are read first, so a change in mid-reading leaves the summary stale.
    now = timezone.now()
    found = overviews(Purchase.objects.filter(pk__in=ids).select_related("chain"))
    summaries = [_summary(each, now) for each in found]
    steps = [row for each in found for row in _waiting(each)]
    purchases = [each.purchase for each in found]
    dealt = [_dealing(each) for each in vendor_history.dealings(purchases)]
    spent = [row for each in prefetch(purchases, *spend.PREFETCH) for row in _spend(each)]
    undeclared = [
        Undeclared(purchase=purchase, person=person)
        for purchase in purchases
        for person in purchase.readers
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
        _replace(Spend, spent, latest)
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
        good_until=_good_until(overview, now),
        is_open=purchase.is_open or overview.is_delivering,
        has_steps=bool(overview.steps),
        stages=[
            vars(item) | {"steps": [_step(step) for step in item.steps]} for item in overview.stages
        ],
    )


def _good_until(overview: Overview, now: datetime) -> datetime | None:
    purchase = overview.purchase
    # The job that seals a record can fail without taking the purchase's lock.
    if any(each.state == Decision.State.SEALING for each in purchase.decisions.all()):
        return now
    rfp = Rfp.for_purchase(purchase)
    moments = [rfp.deadline] if rfp and rfp.deadline >= now else []
    # Lateness moves with the date.
    if overview.is_delivering:
        tomorrow = timezone.localdate(now) + timedelta(days=1)
        moments.append(timezone.make_aware(datetime.combine(tomorrow, time.min)))
    return min(moments, default=None)


def _holders(stages: list[dict[str, Any]]) -> dict[int, User]:
    ids = [pk for item in stages for step in item["steps"] for pk in step["holders"]]
    return {person.pk: person for person in fetch(User, ids)}


def _step(step: Step) -> dict[str, object]:
    return vars(step) | {"holders": [person.pk for person in step.holders]}


def _read_step(step: dict[str, Any], people: dict[int, User]) -> Step:
    holders = [people[pk] for pk in step["holders"]]
    return Step(**step | {"holders": holders, "priority": Priority(step["priority"])})


def _progress(item: dict[str, Any], people: dict[int, User]) -> Progress:
    steps = [_read_step(step, people) for step in item["steps"]]
    known = {"stage": Stage(item["stage"]), "state": State(item["state"]), "steps": steps}
    return Progress(**item | known)


def _waiting(overview: Overview) -> list[Waiting]:
    """A step may name somebody who has since been given a limited role in place of their own."""
    team = overview.purchase.team
    return [
        Waiting(
            purchase=overview.purchase,
            person=person,
            stage=stage,
            text=step.text,
            url=step.url,
            topic=step.key,
            priority=step.priority,
        )
        for stage, step in overview.staged_steps
        for person in dict.fromkeys(step.holders)
        if person not in team or limited.opens(team[person], step.url)
    ]


def _spend(purchase: Purchase) -> list[Spend]:
    found = spend.of_purchase(purchase)
    parts = [(each.account.offer.vendor_id, each.spending) for each in found.vendors]
    return [
        Spend(purchase=purchase, vendor_id=vendor, content=spending.to_json())
        for vendor, spending in [(None, found.total), *parts]
        if not spending.is_empty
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
