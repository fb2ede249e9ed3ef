"""The workspace that a release keeps: work at each point where an upgrade could interrupt it."""

from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from core.services import second_factor, tokens
from decisions.services import proposals
from pilots.models import Delivery
from pilots.services import lots
from procurement.models import Offer, Purchase
from procurement.services import submissions, team
from tests import cast as people
from tests.core import sign_in
from tests.decisions import build as decisions
from tests.decisions import example
from tests.pilots import build as pilots
from tests.pilots import review_build as reviews
from tests.procurement import build as procurement
from tests.procurement import vendors
from tests.scorecards import build as scoring

DATASHEET = b"A datasheet\x00\xff"
#: The API's routes that are read before and after the upgrade, for each row of a model.
ROUTES = {
    Purchase: "purchase team activity spec_versions questions offers criteria ranking comparison "
    "scoring_rounds cost_assumptions decisions records orders deliveries trials",
    Offer: "offer offer_revisions offer_evidence gate_review flags offer_cost reconciliation",
    Delivery: "delivery batches episodes inspection label_audits review review_settled",
}


def fill():
    """Returns what its people know, and will need after the upgrade."""
    cast = people.create()
    record, lot = _accepted_lot(cast)
    reopened = decisions.sealed(cast, *decisions.informal(cast, title="Reopened")).decision.purchase
    proposals.reopen(actor=cast.lead, purchase=reopened, reason="To look at the price again")
    planned, reviewed = _pilots(cast)
    waiting = _waiting_proposal(cast)
    [offer] = vendors.issued(cast, procurement.locked(cast, title="Bidding"), "Borealis Data")
    link = vendors.portal(cast, offer).root
    submissions.attach(offer=offer, upload=ContentFile(DATASHEET, name="datasheet.bin"))
    token = tokens.create(actor=cast.lead, name="Training script", days=30)
    secret = second_factor.new_secret()
    codes = second_factor.turn_on(
        actor=cast.lead,
        secret=secret,
        first_code=sign_in.App(secret).code(),
        password=people.PASSWORD,
    )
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
    """A locked plan that waits for its data, and recordings whose review has begun."""
    purchase = scoring.locked(cast, title="Piloting")
    offers = [procurement.cleared_offer(cast, purchase, name) for name in list(scoring.EXAMPLE)[:2]]
    scoring.scored(cast, purchase, dict.fromkeys(offers, [4] * len(scoring.KEYS)))
    scoring.shortlist(cast, purchase, offers)
    planned = pilots.planned(cast, offers[0])
    reviewed = pilots.planned(cast, offers[1], review_share="1", label_share="0.5")
    pilots.inspected(cast, reviewed, episodes=4, faults={3: "nan"})
    reviews.work(cast.reviewer, reviews.drawn(cast, reviewed), most=1)
    return planned, reviewed


def api(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def answers(token):
    """By path, what the API tells the lead."""
    paths = [reverse(f"api:{name}") for name in ("me", "purchases", "vendors", "awards")]
    for model, names in ROUTES.items():
        for pk in model.objects.order_by("pk").values_list("pk", flat=True):
            paths += [reverse(f"api:{name}", args=[pk]) for name in names.split()]
    replies = {path: api(token).get(path) for path in paths}
    return {path: reply.json() for path, reply in replies.items() if reply.status_code == 200}
