"""One purchase at each stage, and one that is signed, all made through the services."""

import tempfile
from contextlib import nullcontext
from decimal import Decimal
from pathlib import Path

from core.services import jobs
from decisions.models import Record
from pilots.models import Delivery
from pilots.services import review_draws
from procurement.models import Offer, Purchase
from scorecards.services import shortlist
from tengate.demo import deciding, piloting, recordings, scoring, sourcing, vendors
from tengate.demo.assistant import Assistant
from tengate.demo.cast import Cast

TITLES = {
    "signed": "Tote picking, 1,000 hours",
    "decision": "Drawer and cabinet opening",
    "pilot": "Bin sorting on the bench rig",
    "scoring": "Parcel induction",
    "gates": "Shelf restocking",
    "offers": "Cable routing",
    "criteria": "Kitchen chores, head-mounted",
    "spec": "Success labels for our archive",
}


def build(cast: Cast, assistant: Assistant | None = None) -> Record:
    """The most advanced is made first, so that the list, newest first, follows the stages."""
    winner = piloted(cast, TITLES["signed"])
    decision = deciding.propose(cast, winner)
    job_id = deciding.sign(cast, decision)
    if assistant:
        assistant.seal(job_id)
    deciding.propose(cast, piloted(cast, TITLES["decision"]))
    with tempfile.TemporaryDirectory() as scratch:
        folder = assistant.folder if assistant else Path(scratch)
        pilots = _in_pilot(cast, TITLES["pilot"], folder)
    with assistant.running_jobs() if assistant else nullcontext():
        _early_stages(cast)
    jobs.run_queued_here()
    _review(cast, *pilots)
    if assistant:
        assistant.wait()
    record = deciding.sealed(decision)
    piloting.deliver(cast, winner)
    return record


def _early_stages(cast: Cast) -> None:
    scoring.leave_half_done(cast, *_gated(cast, TITLES["scoring"]))
    _at_gates(cast, TITLES["gates"])
    sourcing.send_rfp(cast, sourcing.lock(cast, TITLES["offers"]))
    sourcing.publish(cast, sourcing.start(cast, TITLES["criteria"], "egocentric"))
    sourcing.start(cast, TITLES["spec"], "annotation", approach="rfp")


def _at_gates(cast: Cast, title: str) -> None:
    purchase = sourcing.lock(cast, title)
    first, second, *_, last = sourcing.enter(cast, purchase, vendors.everybody())
    sourcing.clear(cast, first)
    sourcing.hold(cast, second)
    sourcing.fail(cast, last)


def _gated(cast: Cast, title: str) -> tuple[Purchase, list[Offer]]:
    purchase = sourcing.lock(cast, title)
    *cleared, failed = sourcing.enter(cast, purchase, vendors.everybody())
    for offer in cleared:
        sourcing.clear(cast, offer)
    sourcing.fail(cast, failed)
    return purchase, cleared


def _in_pilot(cast: Cast, title: str, folder: Path) -> list[Delivery]:
    purchase = sourcing.lock(cast, title, approach="pilot_first")
    offers = sourcing.enter(cast, purchase, vendors.everybody()[:3:2])
    pilots = []
    for offer, lag in zip(offers, recordings.LAGS, strict=True):
        sourcing.clear(cast, offer)
        pilot = piloting.plan(cast, offer, review_share=Decimal("0.5"))
        piloting.upload(cast, pilot, recordings.archive(folder, lag))
        pilots.append(pilot)
    return pilots


def _review(cast: Cast, in_step: Delivery, lagging: Delivery) -> None:
    """One waits in the review queue. The other meets every metric, and still fails."""
    for pilot in (in_step, lagging):
        piloting.waive_camera_height(cast, pilot)
        review_draws.draw(actor=cast.lead, delivery=pilot)
    piloting.review(cast, lagging)
    piloting.try_out(cast, lagging, successes=38, loader_hours=5)


def piloted(cast: Cast, title: str) -> Offer:
    """Returns the winner."""
    purchase, offers = _gated(cast, title)
    scoring.complete(cast, purchase, offers)
    winner, _, runner_up = offers[:3]
    shortlist.choose(actor=cast.lead, purchase=purchase, offers=[winner, runner_up])
    for offer, rejection, right, successes in ((winner, 0.1, 296, 40), (runner_up, 0.24, 292, 33)):
        offer.refresh_from_db()
        pilot = piloting.plan(cast, offer, review_share=Decimal(0))
        piloting.report(cast, pilot, rejection=rejection)
        piloting.audit(cast, pilot, right=right)
        piloting.try_out(cast, pilot, successes=successes, loader_hours=3)
    return winner
