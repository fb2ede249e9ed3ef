"""The demo's signed purchase, from its spec to its award. Its pilots are really inspected."""

from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

from decisions.models import Record
from decisions.selectors import decision_content
from pilots.models import Delivery, Episode
from pilots.services import review_draws
from procurement.models import Offer, Purchase, Role
from procurement.rules.spec import Section, Spec
from procurement.selectors import defaults
from procurement.services import gates, team
from scorecards.services import shortlist
from tengate.demo import clock, deciding, piloting, scoring, sourcing, vendors, working
from tengate.demo.cast import Cast
from tengate.demo.filming import CAMERAS, HEIGHT
from tengate.demo.instructions import BLOCK_TASKS

TITLE = "Tote picking, 1,000 hours"
#: Days before the demo is built.
STARTED, SIGNED = 66, 31
#: Gives the archive of one of `recordings.DELIVERIES`.
Archives = Callable[[str], Path]
SCALE = Section(
    heading="Scale of this example",
    text="The recordings are simulated, and each pilot holds about one minute where a real one "
    "would hold 50 hours. Tengate inspected every frame. The vendors, their prices, the reviews, "
    "the label audits and the policy trials are invented.",
)
#: The cheaper vendor leaves the buyer to pay for most rejected hours.
OWN_TERMS: dict[str, vendors.Values] = {"Corvid Data": {"recollection_threshold": "30"}}
REWORDED = {
    "Intended use": "Fine-tuning a language-conditioned manipulation policy by imitation. Episodes "
    "go into training as delivered, so a fault in timing or calibration is a fault in the model.",
    "Tasks": "An episode is one attempt to put the red, the yellow or the green block in the tote. "
    "It succeeds if the named block lies in the tote and the gripper is clear of it.",
}


def shortlisted(cast: Cast) -> list[Delivery]:
    """Returns the pilots, which wait for their data: the winner's, then the cheaper vendor's."""
    clock.days_ago(STARTED)
    purchase = sourcing.start(cast, TITLE, _spec())
    for key, role in (("finance", Role.FINANCE), ("counsel", Role.COUNSEL)):
        team.set_roles(actor=cast.lead, purchase=purchase, person=cast[key], roles=[role])
    clock.days_ago(64)
    sourcing.lock_criteria(cast, sourcing.publish(cast, purchase))
    clock.days_ago(57)
    claim = {"camera_height": str(HEIGHT), "camera_count": str(len(CAMERAS))}
    bidders = [
        it.model_copy(update={"answers": it.answers | claim | OWN_TERMS.get(it.name, {})})
        for it in vendors.everybody()
    ]
    *cleared, failed = sourcing.enter(cast, purchase, bidders)
    clock.days_ago(55)
    for offer in cleared:
        sourcing.clear(cast, offer)
    sourcing.fail(cast, failed)
    gates.assign(actor=cast.lead, purchase=purchase, gate=8, person=cast["counsel"])
    clock.days_ago(51)
    scoring.complete(cast, purchase, cleared)
    clock.days_ago(50)
    finalists = cleared[::2]
    shortlist.choose(actor=cast.lead, purchase=purchase, offers=finalists)
    return [piloting.plan_small(cast, offer, review_share=Decimal(1)) for offer in finalists]


def inspect(cast: Cast, pilots: list[Delivery], archives: Archives) -> None:
    for pilot, name, days in zip(pilots, piloting.ARCHIVES, (41, 38), strict=True):
        archive = archives(name)
        clock.days_ago(days)
        piloting.upload(cast, pilot, archive)
        working.run_jobs(pilot.purchase)
    clock.days_ago(36)
    for pilot, right, successes in zip(pilots, (298, 293), (42, 31), strict=True):
        review_draws.draw(actor=cast.lead, delivery=pilot)
        piloting.review(cast, pilot)
        piloting.audit(cast, pilot, right=right)
        piloting.try_out(cast, pilot, successes=successes, loader_hours=3, tasks=BLOCK_TASKS)
        pilot.refresh_from_db()


def award(cast: Cast, winner: Delivery, cheaper: Delivery) -> Record:
    clock.days_ago(SIGNED + 2)
    reason = (
        f"{findings(cheaper)} At the measured yields, the cost per usable hour is "
        f"{costs(winner.offer, cheaper.offer)}.\n\nThis is an example. Each pilot is about one "
        "minute of simulated recordings. The vendors, reviews, audits and trials are invented."
    )
    decision = deciding.propose(cast, Offer.objects.get(pk=winner.offer_id), reason)
    clock.days_ago(SIGNED)
    deciding.sign(cast, decision)
    return deciding.sealed(decision)


def findings(pilot: Delivery) -> str:
    """What was claimed, and what the inspection measured."""
    claimed = vendors.named(str(pilot.offer)).answers["sync_error"]
    [lag] = [each.value for each in pilot.measured if each.requirement.key == "sync_error"]
    copies = pilot.episodes.filter(checked=Episode.Status.REPEAT).count()
    return (
        f"{pilot.offer} quoted less, and claimed a camera lag of {claimed} ms. Inspection found "
        f"{lag:.0f} ms, idle padding and {copies} copied episodes."
    )


def costs(winner: Offer, cheaper: Offer) -> str:
    """Per usable hour, as the cost comparison now stands."""
    basis = decision_content.CurrentPurchase(Purchase.objects.get(pk=winner.purchase_id)).basis
    found = {each.id: each.costing.cost for each in basis.offers}
    first, second = (
        f"{cost.currency} {cost.per_usable_hour:.2f} for {cost.vendor}"
        for cost in (found[cheaper.pk], found[winner.pk])
    )
    return f"{first} and {second}"


def _spec() -> Spec:
    """The starter spec, for the task and the resolution of the simulated recordings."""
    spec = defaults.starter("teleoperated")
    sections = [
        Section(
            heading=section.heading,
            text=REWORDED.get(section.heading, section.text),
            requirements=[
                each.model_copy(update={"value": Decimal(HEIGHT)})
                if each.key == "camera_height"
                else each
                for each in section.requirements
            ],
        )
        for section in spec.sections
    ]
    return spec.model_copy(update={"sections": [SCALE, *sections]})
