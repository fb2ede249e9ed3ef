"""The demo's steps from a draft spec to judged gates."""

import secrets
from datetime import timedelta
from decimal import Decimal

from django.core.files.base import ContentFile
from django.utils import timezone

from core import canonical
from procurement.models import Offer, Purchase, Role
from procurement.rules.gates import NUMBERS, Result
from procurement.rules.spec import Spec
from procurement.selectors import defaults
from procurement.services import (
    clarifications,
    flags,
    gates,
    links,
    offers,
    purchases,
    rfps,
    specs,
    submissions,
    team,
)
from scorecards import access as scorecards
from scorecards.selectors import presets
from scorecards.services import rubrics
from tengate.demo import vendors
from tengate.demo.cast import Cast, quick_hashes

ROLES = {
    "scorer1": Role.SCORER,
    "scorer2": Role.SCORER,
    "reviewer": Role.REVIEWER,
    "approver": Role.APPROVER,
    "viewer": Role.VIEWER,
}
SYNC_REPORT = b"rig,camera,offset_ms\n1,wrist,3.1\n1,front,3.8\n2,wrist,2.7\n2,front,4.0\n"


def start(cast: Cast, title: str, spec: Spec | None = None, approach: str = "hybrid") -> Purchase:
    spec = spec or defaults.starter("teleoperated")
    purchase = purchases.start(actor=cast.lead, title=title, spec=spec, approach=approach)
    for key, role in ROLES.items():
        team.set_roles(actor=cast.lead, purchase=purchase, person=cast[key], roles=[role])
    return purchase


def publish(cast: Cast, purchase: Purchase) -> Purchase:
    specs.publish(actor=cast.lead, purchase=purchase, revision=purchase.spec_draft.revision)
    return purchase


def lock(cast: Cast, title: str, approach: str = "hybrid") -> Purchase:
    return lock_criteria(cast, publish(cast, start(cast, title, approach=approach)))


def lock_criteria(cast: Cast, purchase: Purchase) -> Purchase:
    anchors = {"best_price": Decimal(55), "worst_price": Decimal(100)}
    draft = rubrics.save_draft(
        actor=cast.lead,
        purchase=purchase,
        rubric=presets.rubrics()["balanced"].model_copy(update=anchors),
        revision=scorecards.draft(purchase).revision,
    )
    rubrics.lock(actor=cast.lead, purchase=purchase, revision=draft.revision)
    return purchase


def add(cast: Cast, purchase: Purchase, vendor: vendors.DemoVendor) -> Offer:
    return offers.add_vendor(
        actor=cast.lead, purchase=purchase, name=vendor.name, contact_email=vendor.email
    )


def enter(cast: Cast, purchase: Purchase, chosen: list[vendors.DemoVendor]) -> list[Offer]:
    added = [add(cast, purchase, vendor) for vendor in chosen]
    for offer, vendor in zip(added, chosen, strict=True):
        offers.enter_answers(actor=cast.lead, offer=offer, answers=vendor.offer())
    return added


def send_rfp(cast: Cast, purchase: Purchase) -> None:
    """Two vendors have answered under seal, one has a question, and one has not looked yet."""
    first, second, asking, *_ = (add(cast, purchase, vendor) for vendor in vendors.everybody())
    deadline = (timezone.now() + timedelta(days=9)).replace(minute=0, second=0, microsecond=0)
    rfps.issue(actor=cast.lead, purchase=purchase, deadline=deadline)
    for offer in (first, second, asking):
        offer.refresh_from_db()
        with quick_hashes():
            links.choose_passphrase(offer=offer, passphrase=secrets.token_urlsafe())
    for offer in (first, second):
        answers = vendors.named(str(offer)).offer()
        seen = canonical.digest(submissions.bid(offer, answers))
        submissions.submit(offer=offer, answers=answers, seen=seen)
    clarifications.ask(offer=asking, question="Would a seven-joint arm be acceptable?")


def clear(cast: Cast, offer: Offer) -> None:
    evidence = ContentFile(SYNC_REPORT, name="sync-report.csv")
    gates.add_evidence(actor=cast.lead, offer=offer, gate=3, upload=evidence)
    gates.judge(
        actor=cast.lead,
        offer=offer,
        gate=5,
        result=Result.PASS_WITH_NOTE,
        note="A third site must be recording by the fourth lot.",
        is_condition=True,
    )
    gates.pass_several(actor=cast.lead, offer=offer, gates=set(NUMBERS) - {5})


def hold(cast: Cast, offer: Offer) -> None:
    gates.pass_several(actor=cast.lead, offer=offer, gates=[1, 2, 3, 4, 9])
    note = "The agreements with their partner studios have not been shown."
    gates.judge(actor=cast.lead, offer=offer, gate=7, result=Result.OUTSTANDING, note=note)


def fail(cast: Cast, offer: Offer) -> None:
    reason = "They blur faces in place of asking for consent, and keep no records."
    gates.pass_several(actor=cast.lead, offer=offer, gates=[1, 3, 9])
    gates.judge(actor=cast.lead, offer=offer, gate=8, result=Result.FAIL, note=reason)
    flags.decide(
        actor=cast.lead, offer=offer, flag="blurring_for_consent", confirmed=True, reason=reason
    )
