"""The demo's open purchases, one at each stage, all made through the services."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from pilots.models import Delivery
from pilots.services import review_draws
from procurement.models import Offer, Purchase, Role
from procurement.selectors import defaults
from procurement.services import gates, team
from scorecards.services import shortlist
from tengate.demo import clock, deciding, piloting, scoring, sourcing, story, vendors, working
from tengate.demo.cast import Cast

TITLES = {
    "signed": story.TITLE,
    "decision": "Drawer and cabinet opening",
    "pilot": "Bin sorting on the bench rig",
    "scoring": "Parcel induction",
    "gates": "Shelf restocking",
    "offers": "Cable routing",
    "criteria": "Kitchen chores, head-mounted",
    "spec": "Success labels for our archive",
}


def build_open(cast: Cast) -> list[Delivery]:
    """Returns the pilots that `fill_pilots` takes.

    The most advanced is made first, so that the list, newest first, follows the stages.
    """
    winner = piloted(cast, TITLES["decision"])
    clock.days_ago(1)
    deciding.propose(cast, winner)
    clock.days_ago(23)
    pilots = _in_pilot(cast, TITLES["pilot"])
    clock.days_ago(15)
    scored = _gated(cast, TITLES["scoring"])
    clock.days_ago(2)
    scoring.leave_half_done(cast, *scored)
    clock.days_ago(8)
    _at_gates(cast, TITLES["gates"])
    clock.days_ago(3)
    sourcing.send_rfp(cast, sourcing.lock(cast, TITLES["offers"]))
    clock.days_ago(1)
    sourcing.publish(cast, sourcing.start(cast, TITLES["criteria"], defaults.starter("egocentric")))
    clock.days_ago(0)
    sourcing.start(cast, TITLES["spec"], defaults.starter("annotation"), approach="rfp")
    return pilots


def fill_pilots(cast: Cast, pilots: Sequence[Delivery], archives: Sequence[Path]) -> None:
    """The first waits in the review queue. The second, whose cameras lag, fails."""
    clock.days_ago(4)
    for pilot, archive in zip(pilots, archives, strict=True):
        piloting.upload(cast, pilot, archive)
    _, lagging = pilots
    working.run_jobs(lagging.purchase)
    clock.days_ago(1)
    for pilot in pilots:
        piloting.waive_camera_height(cast, pilot)
        review_draws.draw(actor=cast.lead, delivery=pilot)
    piloting.review(cast, lagging)
    piloting.try_out(cast, lagging, successes=38, loader_hours=5)


def involve_counsel(cast: Cast) -> None:
    """Counsel gets the gates on licences and consent, where some are still to be judged."""
    purchase, counsel = Purchase.objects.get(title=TITLES["gates"]), cast["counsel"]
    team.set_roles(actor=cast.lead, purchase=purchase, person=counsel, roles=[Role.COUNSEL])
    for gate in (7, 8):
        gates.assign(actor=cast.lead, purchase=purchase, gate=gate, person=counsel)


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


def _in_pilot(cast: Cast, title: str) -> list[Delivery]:
    purchase = sourcing.lock(cast, title, approach="pilot_first")
    offers = sourcing.enter(cast, purchase, vendors.everybody()[:3:2])
    for offer in offers:
        sourcing.clear(cast, offer)
    return [piloting.plan_small(cast, offer, review_share=Decimal("0.5")) for offer in offers]


def piloted(cast: Cast, title: str) -> Offer:
    """With full-size pilots from the vendors' QA sheets. Returns the winner."""
    clock.days_ago(44)
    purchase, offers = _gated(cast, title)
    clock.days_ago(35)
    scoring.complete(cast, purchase, offers)
    winner, _, runner_up = offers[:3]
    shortlist.choose(actor=cast.lead, purchase=purchase, offers=[winner, runner_up])
    clock.days_ago(9)
    for offer, rejection, right, successes in ((winner, 0.1, 296, 40), (runner_up, 0.24, 292, 33)):
        offer.refresh_from_db()
        pilot = piloting.plan(cast, offer, review_share=Decimal(0))
        piloting.report(cast, pilot, rejection=rejection)
        piloting.audit(cast, pilot, right=right)
        piloting.try_out(cast, pilot, successes=successes, loader_hours=3)
    return winner
