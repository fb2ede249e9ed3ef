from dataclasses import replace

from django.urls import reverse

from pilots.models import Delivery
from pilots.selectors import appeals, review_progress
from pilots.selectors.step_names import step_name
from procurement.models import Offer, Purchase, Role, Stage
from procurement.progress import prerequisites
from procurement.progress.steps import Priority, Progress, State, Step
from procurement.selectors import offer_eligibility

PREFETCH: tuple[str, ...] = (
    *offer_eligibility.PREFETCH,
    "offers__deliveries",
    "offers__declarations",
    *review_progress.PREFETCH,
)
#: The metrics that a review measures.
REVIEWED = ("yield", "label_accuracy")
#: Once the planned hours are in, and before that.
VERDICT_WORDS: dict[str, tuple[str, str]] = {
    Delivery.Verdict.PASS: ("passed", "passing so far"),
    Delivery.Verdict.FAIL: ("failed", "failing so far"),
    Delivery.Verdict.INCOMPLETE: ("incomplete", "in progress"),
}


def stages(purchase: Purchase) -> list[Progress]:
    url = reverse("pilots", args=[purchase.pk])
    attempts = [
        each
        for offer in purchase.offers.all()
        for each in offer.deliveries.all()
        if each.kind == Delivery.Kind.PILOT and each.state == Delivery.State.OPEN
    ]
    leads = purchase.holders(Role.LEAD)
    under_way = unfinished(purchase)
    steps = []
    for each in attempts:
        review = _review_steps(each) if _is_wanted(each) else []
        steps += review + (_lead_steps(each, review) if each in under_way else [])
    steps += _appeal_steps(purchase, attempts)
    if attempts:
        summary = " · ".join(f"{each.offer}: {_state(each)}" for each in attempts)
        busy = steps or under_way
        return [Progress(Stage.PILOT, State.ACTIVE if busy else State.DONE, summary, url, steps)]
    if purchase.is_open and (ready := finalists(purchase)):
        name = f"a pilot with {ready[0]}" if len(ready) == 1 else "a pilot"
        steps = [Step(f"Plan {name}", url, leads)]
        return [Progress(Stage.PILOT, State.ACTIVE, "No pilot planned yet", url, steps)]
    if not purchase.is_open:
        return [Progress(Stage.PILOT, State.LATER, "No pilot was run", url)]
    waits = "the shortlist is chosen" if purchase.has_stage(Stage.SCORING) else "an offer arrives"
    return [Progress(Stage.PILOT, State.LATER, f"Starts when {waits}", url)]


def unfinished(purchase: Purchase) -> list[Delivery]:
    """The pilots that the decision waits for."""
    return [
        each
        for offer in purchase.offers.all()
        for each in offer.deliveries.all()
        if each.kind == Delivery.Kind.PILOT and each.is_open and not each.is_finished
        # An inspection or an overtaken plan blocks a proposal, whoever's pilot it is.
        if _is_wanted(each) or each.is_inspecting or each.is_stale
    ]


def _is_wanted(delivery: Delivery) -> bool:
    """Nobody finishes the pilot of an offer that has dropped out since."""
    return not offer_eligibility.eligibility(delivery.offer).excluded


def lot_steps(purchase: Purchase) -> list[Step]:
    """For the delivery stage."""
    lots = [lot for offer in purchase.offers.all() for lot in offer.deliveries.all() if lot.is_lot]
    steps = _appeal_steps(purchase, lots)
    for lot in lots:
        if lot.is_open:
            review = _review_steps(lot)
            steps += review + _lead_steps(lot, review)
    return steps


def _review_steps(delivery: Delivery) -> list[Step]:
    steps = review_progress.steps(delivery.purchase, [delivery])
    return prerequisites.for_readers(steps, delivery.offer)


def _appeal_steps(purchase: Purchase, deliveries: list[Delivery]) -> list[Step]:
    steps = appeals.steps(purchase, deliveries)
    return [replace(step, priority=Priority.AWAITED) for step in steps]


def finalists(purchase: Purchase) -> list[Offer]:
    running = [
        offer
        for offer in offer_eligibility.received(purchase)
        if not offer_eligibility.eligibility(offer).excluded
    ]
    if purchase.has_stage(Stage.SCORING):
        return [offer for offer in running if offer.shortlisted]
    return running


def _lead_steps(delivery: Delivery, review: list[Step]) -> list[Step]:
    """At most one, on an open delivery. `review` is the steps of its review."""
    name, leads = step_name(delivery), delivery.purchase.holders(Role.LEAD)

    def step(text: str, priority: Priority = Priority.NORMAL) -> list[Step]:
        return [Step(text, delivery.get_absolute_url(), leads, priority=priority)]

    if delivery.is_stale:
        return step(f"Update the plan for {name} to match the amended spec")
    if delivery.is_inspecting:
        return []
    if delivery.verdict == Delivery.Verdict.INCOMPLETE:
        if not delivery.tally.episodes:
            return step(f"Add the data for {name}", Priority.LOW)
        if review and not _lacks_other_evidence(delivery):
            return []
        return step(f"Complete the evidence for {name}")
    if delivery.is_lot and delivery.verdict == Delivery.Verdict.FAIL:
        return step(f"Accept or send back {name}, which failed", Priority.URGENT)
    if delivery.is_lot:
        return step(f"Accept or send back {name}", Priority.AWAITED)
    if delivery.is_short:
        return step(f"Add the rest of the data for {name}, or lower the planned hours")
    return []


def _lacks_other_evidence(delivery: Delivery) -> bool:
    """Other than what its review will bring."""
    unsettled = ("not_measured", "inconclusive")
    return any(m.verdict in unsettled and m.key not in REVIEWED for m in delivery.result.metrics)


def _state(delivery: Delivery) -> str:
    if delivery.is_inspecting:
        return "being inspected"
    final, so_far = VERDICT_WORDS[delivery.verdict]
    return so_far if delivery.is_short and delivery.is_open and _is_wanted(delivery) else final
