"""Decisions at each step, built through the services."""

from html import unescape

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from core.services import audit
from decisions import progress
from decisions.exports import keys
from decisions.rules import proposed_terms
from decisions.rules.award import Proposal
from decisions.selectors import decision_content
from decisions.services import proposals, signing, statements
from pilots.services import lots
from procurement.models import Offer, Purchase
from tests.cast import PASSWORD
from tests.conftest import run_queued_jobs
from tests.pilots import build as pilots
from tests.pilots import review_build as reviews
from tests.procurement import build

REASON = "The best offer on the evidence."


def informal(cast, *names, **settings):
    """The quickest purchase that can be decided, with its offers."""
    purchase = build.published(cast, approach="informal", **settings)
    return purchase, [build.offer(cast, purchase, name) for name in names or ["Arcline Robotics"]]


def proposal(purchase, offers, *, terms=None, **texts):
    """With the proposed terms, changed by `terms`. No offers: no award."""
    basis, today = decision_content.CurrentPurchase(purchase).basis, timezone.localdate()
    awards = [
        {
            "offer": offer.pk,
            "terms": proposed_terms.propose(
                basis, basis.offer(offer.pk), today=today, shares=len(offers)
            )
            | (terms or {}),
        }
        for offer in offers
    ]
    return Proposal.parse({"awards": awards, "reason": REASON} | texts)


def proposed(cast, purchase, offers, **options):
    made = proposal(purchase, offers, **options)
    return proposals.propose(actor=cast.lead, purchase=purchase, proposal=made)


def sign(person, decision, **options):
    options = {"content_hash": decision.content_hash, "password": PASSWORD} | options
    return signing.answer(actor=person, decision=decision, **options)


def seal(decision):
    """Every awaited signature, and then the job. Returns the record."""
    keys.ensure()
    for person in decision.awaited:
        sign(person, decision)
    run_queued_jobs()
    decision.refresh_from_db()
    assert decision.state == "sealed", decision.job.error or decision.end_reason
    decision.purchase.refresh_from_db()
    return decision.record


def sealed(cast, purchase, offers, **options):
    record = seal(proposed(cast, purchase, offers, **options))
    purchase.refresh_from_db()
    return record


def accepted_lot(cast, offer, usable=9, rejected=1, *, accept=True):
    """Of ten-hour episodes, so that a few rows make many hours."""
    lot = pilots.lot(cast, Offer.objects.get(pk=offer.pk), usable, rejected, seconds=36_000)
    reviews.reviewed(cast, lot)
    return lots.decide(actor=cast.lead, lot=lot, accept=accept, reason="Near enough")


def form_values(page):
    """What a browser would send from the page's form, left as it is."""
    values = {field.name: field.value() for field in page.context["form"]}
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }


def words(page):
    return " ".join(unescape(strip_tags(page.text.replace("<", " <"))).split())


@transaction.atomic
def lengthen_trail(cast, purchase, count, reason="The datasheet lists no known faults yet."):
    """Every fifth of the new entries gives a reason."""
    for index in range(count):
        audit.append(
            actor=cast.lead,
            chain_id=purchase.chain_id,
            action="gate.judged",
            summary=f"judged gate {index} of Arcline Robotics",
            data={"reason": "" if index % 5 else reason},
        )


def exported_trail(cast, purchase):
    statement = statements.export_trail(actor=cast.lead, purchase=purchase)
    run_queued_jobs()
    statement.refresh_from_db()
    assert statement.file, statement.job.error
    return read(statement.file)


def signing_page(decision_id):
    return reverse("decision_sign", args=[decision_id])


def next_steps(purchase):
    (stage,) = progress.stages(Purchase.objects.get(pk=purchase.pk))
    return [(step.text, list(step.holders)) for step in stage.steps]


def read(file):
    with file.content.open("rb") as content:
        return content.read()
