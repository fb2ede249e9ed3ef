from django.urls import reverse

from procurement import standing
from procurement.models import Offer, Purchase, Role, Stage
from procurement.stages import Progress, State, Step


def stage(purchase: Purchase) -> Progress:
    url = reverse("offers", args=[purchase.pk])
    if not purchase.spec:
        return Progress(Stage.OFFERS, State.LATER, "After the spec is published", url)
    if purchase.has_stage(Stage.CRITERIA) and not purchase.criteria:
        return Progress(Stage.OFFERS, State.LATER, "After the criteria are locked", url)
    leads, offers, received = (
        purchase.holders(Role.LEAD),
        purchase.offers.all(),
        standing.received(purchase),
    )
    summary = f"{len(received)} of {len(offers)} received" if offers else "No vendor yet"
    steps = [] if offers else [Step("Add the vendors", url, leads)]
    for offer in offers:
        enter = reverse("offer_enter", args=[offer.pk])
        if offer.state == Offer.State.AWAITED:
            steps.append(Step(f"Enter the offer of {offer}", enter, leads))
        elif offer.is_received and standing.stale_questions(offer):
            steps.append(Step(f"Reconfirm the stale answers of {offer}", enter, leads))
    if not purchase.is_open:
        steps = []
    state = State.DONE if received and not steps else State.ACTIVE
    return Progress(Stage.OFFERS, state, summary, url, steps)
