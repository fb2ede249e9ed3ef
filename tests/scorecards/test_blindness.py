"""Non-interference: what the first scorer has marked changes nothing that anybody else gets."""

import io
import re
import zipfile
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import mail
from django.core.cache import cache
from django.core.management.color import no_style
from django.db import connection, transaction
from django.template.loader import render_to_string
from django.urls import NoReverseMatch, URLResolver, get_resolver, reverse
from django.utils import timezone

from core import canonical, pdf
from core.models import Entry
from decisions.exports import printing
from decisions.services import debriefs
from messaging.models import Message, Subject
from messaging.services import announcing, comments, destinations
from procurement.services import team
from scorecards import record
from scorecards.api import urls as api_urls
from scorecards.models import Submission
from scorecards.services import changes, marks, rounds
from scorecards.urls import urlpatterns
from tengate.dashboard import waiting_mail, waiting_messages
from tests.decisions import build as decisions
from tests.messaging.receiver import receiving
from tests.pilots import build as pilots
from tests.procurement import build as early
from tests.procurement import vendors
from tests.scorecards import build

#: Salted hashes, whole or shortened, CSRF tokens and messages' ids. The clock stands still.
VOLATILE = re.compile(r"\b[0-9a-f]{8,64}\b|\b[0-9A-Za-z]{64}\b|\bmsg_[0-9a-f]{32}\b")
#: The same for every purchase, and slow to make.
STATIC = {"api:schema"}


def routes(patterns, prefix="", parameters=frozenset()):
    """The name of each route, with the names of its parameters."""
    for item in patterns:
        names = parameters | item.pattern.regex.groupindex.keys()
        if isinstance(item, URLResolver):
            inner = f"{prefix}{item.namespace}:" if item.namespace else prefix
            yield from routes(item.url_patterns, inner, names)
        elif item.name:
            yield prefix + item.name, names


def addresses(values, naming=()):
    """Of every route that these values can fill in; or of those that take one of `naming`."""
    found = {}
    for name, parameters in routes(get_resolver().url_patterns):
        wanted = not naming or not parameters.isdisjoint(naming)
        if wanted and name not in STATIC and parameters <= values.keys():
            try:
                found[reverse(name, kwargs={key: values[key] for key in parameters})] = name
            except NoReverseMatch:
                continue
    return found


def searches(*texts):
    return {
        reverse(name, query={"q": text}): name
        for name in ("search", "api:search")
        for text in texts
    }


def content(reply):
    body = reply.getvalue()
    if zipfile.is_zipfile(io.BytesIO(body)):
        with zipfile.ZipFile(io.BytesIO(body)) as book:
            body = b"".join(map(book.read, book.namelist()))
    # How well a workbook compresses depends on the hashes in it.
    headers = {name: value for name, value in reply.items() if name != "Content-Length"}
    return VOLATILE.sub("…", f"{reply.status_code} {headers} {body.decode()}")


@pytest.fixture
def pdf_as_its_source(monkeypatch):
    """A PDF shows nothing that its HTML and attachments lack, and takes seconds longer to make."""

    def render(name, context, attachments=()):
        context = {"organisation": "", "printed_at": timezone.now(), **context}
        return b"".join(
            [render_to_string(name, context).encode(), *(x.content for x in attachments)]
        )

    monkeypatch.setattr(pdf, "render", render)
    monkeypatch.setattr(pdf, "count_pages", lambda name, context: 1)
    monkeypatch.setattr(printing, "sealed", lambda content, key, reason: content)


@contextmanager
def undone():
    """What happens inside leaves no trace, so that the next run gets the same ids."""
    cache.clear()
    mail.outbox.clear()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def crawl(clients, urls):
    """`clients` holds each person's browser and API client."""
    return {
        (str(person), url): content(pair[url.startswith("/api/")].get(url))
        for person, pair in clients.items()
        for url in urls
    }


def sent_and_logged():
    return {
        "mail": [(item.to, item.subject, item.body) for item in mail.outbox],
        "activity": [VOLATILE.sub("…", entry.text) for entry in Entry.objects.all()],
    }


@pytest.fixture
def receiver(settings):
    with receiving(settings) as found:
        yield found


def test_nothing_that_others_get_depends_on_sealed_marks(
    cast, web, api, run_jobs, settings, time_machine, monkeypatch, pdf_as_its_source, receiver
):
    time_machine.move_to(timezone.now(), tick=False)
    settings.MAIL_IS_SET_UP, settings.MAIL_DELAY_SECONDS = True, 0
    monkeypatch.setattr(waiting_mail, "AT_WORK", timedelta(0))
    purchase, first, second = build.locked(cast), cast.scorer1, cast.scorer2
    # The administrator is put on the team, with every role that the lead and the scorers lack.
    team.set_roles(
        actor=cast.lead,
        purchase=purchase,
        person=cast.admin,
        roles=["reviewer", "approver", "viewer"],
    )
    submitted, drafted, opened, dropped = (
        early.offer(cast, purchase, name) for name in ("Arcline", "Borealis", "Corvid", "Tessera")
    )
    one, two, three = (
        build.start_round(cast, purchase, offers)
        for offers in ([submitted], [drafted], [opened, dropped])
    )
    drop = changes.ask(actor=cast.lead, round=three, offers=[dropped], reason="Gone quiet")
    run_jobs()
    settings.MAIL_IS_SET_UP = False
    for kind in ("webhook", "slack"):
        hook = destinations.add(actor=cast.admin, name=kind, kind=kind, url=receiver.url(kind))
        destinations.share(actor=cast.lead, purchase=purchase, destination=hook, level="details")
    settings.MAIL_IS_SET_UP = True

    values = {
        "purchase_id": purchase.pk,
        "change_id": drop.pk,
        "destination_id": hook.pk,
        "key": "price",
        "number": 1,
        "person_id": first.pk,
    }
    everywhere = addresses(values | {"offer_id": submitted.pk, "round_id": one.pk})
    ours = {name for name, _ in [*routes(urlpatterns), *routes(api_urls.urlpatterns, "api:")]}
    assert ours - set(everywhere.values()) == {"rubric_remove", "api:rubric"}
    for offer, round in ((drafted, two), (dropped, three)):
        more = addresses(values | {"offer_id": offer.pk, "round_id": round.pk})
        everywhere |= {url: name for url, name in more.items() if name in ours}
    everywhere |= searches("Arcline", "Flawless", "copied", "5")
    clients = {person: (web(person), api(person)) for person in (cast.lead, second, cast.admin)}
    for browser, _ in clients.values():
        # Its key is drawn at the first visit, which has to come before the worlds part.
        browser.get(reverse("second_factor"))

    def world(row, note, begun):
        """All that others get, and then the first scorer's own page, after they mark this way."""
        with undone():
            build.submit(first, one, {submitted: row}, note=note)
            for key in build.KEYS[:begun]:
                build.mark(first, two, {drafted: {key: row[0]}}, note=note)
            build.mark(first, three, {dropped: row}, note=note)
            for person in (first, second):
                build.mark(person, three, {opened: [4] * 10})
            for offer in (submitted, dropped):
                said = f"@{second} @{cast.lead} {note}"
                comments.add(actor=first, subject=Subject(offer), text=said)
            marks.submit(actor=first, round=three)
            changes.decide(actor=cast.approver, change=drop, confirm=True)
            marks.submit(actor=second, round=three)
            build.confirm(opened, first, second)
            rounds.remind(actor=cast.lead, round=two)
            comments.tell_released()
            waiting_mail.send_due()
            receiver.received.clear()
            waiting_messages.announce()
            announcing.announce_decisions()
            run_jobs()

            seen = crawl(clients, everywhere) | sent_and_logged()
            seen["messages"] = [(each.path, each.body) for each in receiver.received]
            assert len(seen["messages"]) == Message.objects.count()
            seen["record"] = VOLATILE.sub(
                "…", canonical.dumps([record.section(purchase), record.blockers(purchase)])
            )
            own = web(first).get(reverse("marks_submit", args=[one.pk])).text
        return seen, own

    high, own_high = world([5] * 10, "Flawless in every way", begun=0)
    low, own_low = world([0, 1, 2, 3, 0, 1, 2, 3, 0, 1], "The log looks copied", begun=7)

    assert "Flawless in every way" in own_high
    assert "The log looks copied" in own_low
    assert "Arcline" in high["Second scorer", "/api/v1/search/?q=Arcline"]
    assert len(high["mail"]) == 5
    assert {path for path, body in high["messages"] if b"Second scorer" in body} == {
        "/webhook",
        "/slack",
    }
    assert "for you in Tengate" in high["mail"][-1][2]
    assert sum(str(reply).startswith("200") for reply in high.values()) > 150
    assert [place for place in high if high[place] != low[place]] == []


def test_no_pilot_decision_record_or_vendor_page_depends_on_sealed_marks(
    cast, web, api, settings, time_machine, pdf_as_its_source
):
    time_machine.move_to(timezone.now(), tick=False)
    settings.MAIL_IS_SET_UP = True
    purchase = build.locked(cast)
    winner, sealed = (early.cleared_offer(cast, purchase, name) for name in ("Arcline", "Borealis"))
    build.scored(cast, purchase, {winner: [4] * 10})
    round = build.start_round(cast, purchase, [sealed])
    pilot, vendor = pilots.passed(cast, sealed), vendors.portal(cast, sealed)
    pilots.passed(cast, winner)
    drop = changes.ask(actor=cast.lead, round=round, offers=[sealed], reason="Too dear")
    values = {
        "delivery_id": pilot.pk,
        "vendor_id": sealed.vendor_id,
        "token": sealed.link.token,
        "kind": "pilot",
        "number": 1,
    }
    # The lead reads all that any role does on these pages, but for the approver's.
    team, signer = ({who: (web(who), api(who))} for who in (cast.lead, cast.approver))

    def look(moment, clients, urls):
        return {(moment, *place): reply for place, reply in crawl(clients, urls).items()}

    def world(mark, note):
        with undone():
            build.submit(cast.scorer1, round, {sealed: [mark] * 10}, note=note)
            seen = look("blind", team, addresses(values, ["delivery_id", "vendor_id"]))
            seen |= look("blind", team, searches("Borealis", "Borealis ep_1", "Flawless", "copied"))

            changes.decide(actor=cast.approver, change=drop, confirm=True)
            decision = decisions.proposed(cast, purchase, [winner])
            urls = addresses({"decision_id": decision.pk}, ["decision_id"])
            seen |= look("proposed", team | signer, [decision.get_absolute_url(), *urls])

            signed = decisions.seal(decision)
            debriefs.release(actor=cast.lead, offer=sealed)
            urls = addresses(values | {"record_id": signed.pk}, ["record_id", "vendor_id"])
            seen |= look("signed", team, [decision.get_absolute_url(), *urls])
            seen |= look("signed", {"Vendor": (vendor, vendor)}, addresses(values, ["token"]))
            assert "Borealis" in seen["signed", "Lead", reverse("record_pdf", args=[signed.pk])]
            return seen | sent_and_logged()

    high, low = world(5, "Flawless in every way"), world(0, "The log looks copied")
    assert high["signed", "Vendor", f"{vendor.root}debrief/"].startswith("200")
    assert sum(str(reply).startswith("200") for reply in high.values()) > 30
    assert [place for place in high if high[place] != low[place]] == []


def test_the_same_marks_never_give_the_same_commitment(cast, round, offers):
    build.submit(cast.scorer1, round, dict.fromkeys(offers, [4] * 10))
    one, other = Submission.objects.all()
    assert one.content == other.content
    assert one.commitment != other.commitment
