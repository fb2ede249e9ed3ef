from django.urls import reverse

from pilots.models import Delivery
from pilots.selectors import review_progress
from procurement.models import Offer, Purchase, Role, Stage
from procurement.progress.steps import Progress, State, Step
from procurement.selectors import offer_eligibility

PREFETCH: tuple[str, ...] = (
    *offer_eligibility.PREFETCH,
    "offers__deliveries",
    *review_progress.PREFETCH,
)


def stages(purchase: Purchase) -> list[Progress]:
    url = reverse("pilots", args=[purchase.pk])
    attempts = [
        each
        for offer in purchase.offers.all()
        for each in offer.deliveries.all()
        if each.kind == Delivery.Kind.PILOT and each.state == Delivery.State.OPEN
    ]
    leads = purchase.holders(Role.LEAD)
    steps = review_progress.steps(purchase, attempts) + [
        Step(text, each.get_absolute_url(), leads)
        for each in attempts
        if each.is_open and (text := next_step(each))
    ]
    if attempts:
        summary = ", ".join(f"{each.offer}: {_state(each)}" for each in attempts)
        busy = steps or any(each.is_inspecting and each.is_open for each in attempts)
        return [Progress(Stage.PILOT, State.ACTIVE if busy else State.DONE, summary, url, steps)]
    if purchase.is_open and (ready := finalists(purchase)):
        name = f"the pilot of {ready[0]}" if len(ready) == 1 else "a pilot"
        steps = [Step(f"Plan {name}", url, leads)]
        return [Progress(Stage.PILOT, State.ACTIVE, "No plan is locked yet", url, steps)]
    if not purchase.is_open:
        return [Progress(Stage.PILOT, State.LATER, "No pilot was run", url)]
    waits = "the shortlist" if purchase.has_stage(Stage.SCORING) else "the first offer"
    return [Progress(Stage.PILOT, State.LATER, f"After {waits}", url)]


def lot_steps(purchase: Purchase) -> list[Step]:
    """For the decision's stage, which no approach skips."""
    lots = [lot for offer in purchase.offers.all() for lot in offer.deliveries.all() if lot.is_lot]
    return review_progress.steps(purchase, lots) + [
        Step(text, lot.get_absolute_url(), purchase.holders(Role.LEAD))
        for offer in purchase.offers.all()
        for lot in offer.deliveries.all()
        if lot.is_lot and lot.is_open and not lot.is_inspecting
        for text in [next_step(lot) or f"Accept or send back {lot.in_words}"]
    ]


def finalists(purchase: Purchase) -> list[Offer]:
    running = [
        offer
        for offer in offer_eligibility.received(purchase)
        if not offer_eligibility.eligibility(offer).excluded
    ]
    if purchase.has_stage(Stage.SCORING):
        return [offer for offer in running if offer.shortlisted]
    return running


def next_step(delivery: Delivery) -> str:
    """The team's next step on an open delivery, if there is one."""
    name = delivery.in_words
    if delivery.is_stale:
        return f"Bring the plan for {name} up to the amended spec"
    if delivery.verdict != Delivery.Verdict.INCOMPLETE or delivery.is_inspecting:
        return ""
    if not delivery.tally.episodes:
        return f"Add the data of {name}"
    return f"Complete the evidence for {name}"


def _state(delivery: Delivery) -> str:
    return "being inspected" if delivery.is_inspecting else delivery.get_verdict_display().lower()
