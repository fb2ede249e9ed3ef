"""The workspace that a release keeps: work at each point where an upgrade could interrupt it."""

from django.core.files.base import ContentFile
from django.test import override_settings
from django.urls import reverse
from django.utils import timezone

from core.services import second_factor, tokens
from decisions.rules.further_orders import FurtherOrder
from decisions.services import further_orders
from pilots.services import lots
from procurement.models import Offer
from procurement.services import submissions, team
from tengate.dashboard import waiting_mail, waiting_messages
from tests import cast as people
from tests.conftest import run_queued_jobs
from tests.core import sign_in
from tests.decisions import build as decisions
from tests.decisions import example
from tests.pilots import build as pilots
from tests.pilots import review_build as reviews
from tests.procurement import build as procurement
from tests.procurement import vendors
from tests.releases import example_contract, example_sourcing
from tests.releases.answers import api
from tests.scorecards import build as scoring
from training.models import TrainingSet
from training.services import sets

DATASHEET = b"A datasheet\x00\xff"


def fill():
    """Returns what its people know, and will need after the upgrade."""
    cast = people.create()
    record, lot = _accepted_lot(cast)
    reopened, contract = example_contract.fill(cast)
    planned, reviewed, unplanned = _pilots(cast)
    waiting = _waiting_proposal(cast)
    bidding = procurement.locked(cast, title="Bidding")
    offer, rival = vendors.issued(cast, bidding, "Borealis Data", "Corvid Data")
    link = vendors.portal(cast, offer).root
    submissions.attach(offer=offer, upload=ContentFile(DATASHEET, name="datasheet.bin"))
    sourcing = example_sourcing.fill(
        cast,
        drafting=offer,
        bidding=rival,
        piloting=unplanned,
        evidenced=waiting.purchase.offers.first(),
    )
    token = tokens.create(actor=cast.lead, name="Training script", days=30)
    _waiting_further_order(cast, lot.offer)
    secret = second_factor.new_secret()
    codes = second_factor.turn_on(
        actor=cast.lead,
        secret=secret,
        first_code=sign_in.App(secret).code(),
        password=people.PASSWORD,
    )
    keyed = _keyed_request(token, lot.offer)
    # Its job stays queued.
    sets.repeat(actor=cast.lead, training_set=TrainingSet.objects.get())
    waiting_messages.announce()
    return {
        "made_at": timezone.now().isoformat(),
        "password": people.PASSWORD,
        "token": token,
        "totp_secret": secret,
        "recovery_code": codes[0],
        "vendor_link": link,
        "passphrase": vendors.PASSPHRASE,
        "attachment": str(offer.attachments.get().uuid),
        "decision": waiting.pk,
        "content_hash": waiting.content_hash,
        "record": record.pk,
        "record_sha256": record.file.sha256,
        "reopened": reopened.pk,
        "lot": lot.pk,
        "planned": planned.pk,
        "reviewed": reviewed.pk,
        "keyed": keyed,
        "sourcing": sourcing,
        "contract": contract,
    }


def _waiting_proposal(cast):
    """Scored and piloted, with one of its two signatures."""
    purchase, offers = example.evidence(cast)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=["approver"])
    decision = decisions.proposed(cast, purchase, offers[:1], reason=example.REASON)
    decisions.sign(cast.approver, decision, comment="Within the budget.")
    return decision


def _accepted_lot(cast):
    purchase, [offer] = decisions.informal(cast, title="Delivering")
    record = decisions.sealed(cast, purchase, [offer])
    lot = pilots.lot(cast, Offer.objects.get(pk=offer.pk), 9, 1)
    reviews.reviewed(cast, lot)
    lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Near enough to the terms")
    return record, lot


def _pilots(cast):
    """A locked plan that waits for its data, recordings whose review has begun, and an offer."""
    purchase = scoring.locked(cast, title="Piloting")
    offers = [procurement.cleared_offer(cast, purchase, name) for name in scoring.EXAMPLE]
    scoring.scored(cast, purchase, dict.fromkeys(offers, [4] * len(scoring.KEYS)))
    scoring.shortlist(cast, purchase, offers)
    planned = pilots.planned(cast, offers[0])
    reviewed = pilots.planned(cast, offers[1], review_share="1", label_share="0.5")
    pilots.inspected(cast, reviewed, episodes=4, faults={3: "nan"})
    reviews.work(cast.reviewer, reviews.drawn(cast, pilots.waive_all(cast, reviewed)), most=1)
    return planned, reviewed, offers[2]


def _keyed_request(token, offer):
    """One that a program may send again after the upgrade."""
    path = reverse("api:offer_comments", args=[offer.pk])
    request = {"path": path, "data": {"text": "Noted."}, "headers": {"Idempotency-Key": "first"}}
    reply = api(token).post(**request, content_type="application/json")
    assert reply.status_code == 201, reply.text
    return {"request": request, "answer": reply.json()}


def _waiting_further_order(cast, offer):
    """With mail set up, so that people have been told of it and of every other step."""
    with override_settings(MAIL_IS_SET_UP=True):
        waiting_mail.send_due()
        more = FurtherOrder(usable_hours=100, reason="It helps")
        further_orders.propose(actor=cast.lead, offer=offer, request=more)
        run_queued_jobs()
