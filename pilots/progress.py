from django.urls import reverse

from pilots.models import Delivery
from pilots.selectors import appeals, review_progress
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
    under_way = unfinished(purchase)
    steps = review_progress.steps(purchase, [each for each in attempts if _is_wanted(each)]) + [
        Step(text, each.get_absolute_url(), leads)
        for each in under_way
        if (text := next_step(each))
    ]
    steps += appeals.steps(purchase, attempts)
    if attempts:
        summary = ", ".join(f"{each.offer}: {_state(each)}" for each in attempts)
        busy = steps or under_way
        return [Progress(Stage.PILOT, State.ACTIVE if busy else State.DONE, summary, url, steps)]
    if purchase.is_open and (ready := finalists(purchase)):
        name = f"the pilot of {ready[0]}" if len(ready) == 1 else "a pilot"
        steps = [Step(f"Plan {name}", url, leads)]
        return [Progress(Stage.PILOT, State.ACTIVE, "No plan is locked yet", url, steps)]
    if not purchase.is_open:
        return [Progress(Stage.PILOT, State.LATER, "No pilot was run", url)]
    waits = "the shortlist" if purchase.has_stage(Stage.SCORING) else "the first offer"
    return [Progress(Stage.PILOT, State.LATER, f"After {waits}", url)]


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
    waiting = [*review_progress.steps(purchase, lots), *appeals.steps(purchase, lots)]
    return waiting + [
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
    if delivery.is_inspecting:
        return ""
    if delivery.verdict != Delivery.Verdict.INCOMPLETE:
        is_due = delivery.is_short and not delivery.is_lot
        return f"Add the rest of the data of {name}, or amend the planned hours" * is_due
    if not delivery.tally.episodes:
        return f"Add the data of {name}"
    return f"Complete the evidence for {name}"


def _state(delivery: Delivery) -> str:
    if delivery.is_inspecting:
        return "being inspected"
    verdict = delivery.get_verdict_display().lower()
    if delivery.is_short and delivery.is_open and _is_wanted(delivery):
        return "in progress" + f" ({verdict} so far)" * (verdict != Delivery.Verdict.INCOMPLETE)
    return verdict
