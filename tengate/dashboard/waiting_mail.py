"""Mail about what Home lists. Each step is mailed once, with the person's other new ones.

It holds only the steps' own words, which every member sees, so it can tell nothing sealed.
"""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.urls import reverse
from django.utils import timezone

from core.models import Entry, Mention, Notice, User
from core.services import mail
from procurement.models import Purchase
from tengate.dashboard import summaries
from tengate.models import Waiting

#: Somebody who acted in a purchase this recently gets no mail: they see the step on the page.
AT_WORK = timedelta(minutes=10)


def send_due() -> None:
    if not settings.MAIL_IS_SET_UP:
        return
    # Read first, so that the renewed summaries include the steps that they refer to.
    mentions = list(Mention.objects.all())
    summaries.renew(Purchase.objects.all())
    _match_notices_to_steps()
    for mention in mentions:
        _settle(mention)
    now, fresh = timezone.now(), defaultdict(list)
    acts = Entry.objects.filter(
        actor=OuterRef("person"), chain=OuterRef("purchase__chain"), at__gt=now - AT_WORK
    )
    for step in _unsettled().filter(~Exists(acts)).values("person", "notice", "since"):
        fresh[step["person"]].append(step)
    old_enough = now - timedelta(seconds=settings.MAIL_DELAY_SECONDS)
    for person, steps in fresh.items():
        if any(step["since"] <= old_enough for step in steps):
            _send(User.objects.get(pk=person), [step["notice"] for step in steps])


def _held() -> QuerySet[Waiting]:
    """As on Home: a step may still name somebody who has left the team."""
    return Waiting.objects.filter(purchase__memberships__person=F("person"))


def _notice_of_step() -> QuerySet[Notice]:
    return Notice.objects.filter(
        person=OuterRef("person"), chain=OuterRef("purchase__chain"), topic=OuterRef("topic")
    )


def _unsettled() -> QuerySet[Any]:
    """The steps not yet mailed, each with its `notice` and `since`."""
    notice = _notice_of_step().filter(settled=False)
    return Waiting.objects.annotate(
        notice=Subquery(notice.values("pk")), since=Subquery(notice.values("since"))
    ).filter(notice__isnull=False)


def _match_notices_to_steps() -> None:
    steps = _held().filter(
        person=OuterRef("person"), purchase__chain=OuterRef("chain"), topic=OuterRef("topic")
    )
    if done := list(Notice.objects.filter(~Exists(steps)).values_list("pk", flat=True)):
        Notice.objects.filter(pk__in=done).delete()
    new = _held().filter(~Exists(_notice_of_step()))
    Notice.objects.bulk_create(
        [
            Notice(person_id=person, chain_id=chain, topic=topic)
            for person, chain, topic in new.values_list("person", "purchase__chain", "topic")
        ],
        ignore_conflicts=True,
    )


@transaction.atomic
def _settle(mention: Mention) -> None:
    steps = Waiting.objects.filter(
        Q(stage=mention.about) | Q(url=mention.about),
        person=mention.person_id,
        purchase__chain=mention.chain_id,
    )
    Notice.objects.filter(
        person=mention.person_id, chain=mention.chain_id, topic__in=steps.values("topic")
    ).update(settled=True)
    mention.delete()


@transaction.atomic
def _send(person: User, notices: list[int]) -> None:
    # The lock makes a second worker wait, and then find nothing left to send.
    mine = list(Notice.objects.filter(pk__in=notices, settled=False).select_for_update())
    steps = list(
        _unsettled().filter(notice__in=[each.pk for each in mine]).select_related("purchase")
    )
    Notice.objects.filter(pk__in=notices).update(settled=True)
    # Whoever has yet to join lands on Home when they do.
    if steps and person.is_active and person.has_joined and person.wants_mail:
        context = {
            "person": person,
            "steps": _most_important_first(steps),
            "site": settings.SITE_URL,
            "account": mail.absolute(reverse("account")),
        }
        mail.send_later(to=person.email, template="waiting", context=context)


def _most_important_first(steps: list[Waiting]) -> list[Waiting]:
    """Each purchase's steps stay together, under its title."""
    by_purchase = defaultdict(list)
    for step in sorted(steps, key=lambda step: step.priority):
        by_purchase[step.purchase_id].append(step)
    return [step for group in by_purchase.values() for step in group]
