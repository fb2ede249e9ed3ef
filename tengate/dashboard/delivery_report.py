"""What the overview leads with after the award, for its page, its PDF and the API."""

from dataclasses import dataclass
from datetime import date
from io import BytesIO

from django.http import FileResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from billing.rules.standing import Concern, OrderStanding
from billing.selectors import standing
from core import pdf
from core.errors import DomainError
from core.http.requests import attachment
from pilots.selectors import orders
from procurement.models import Purchase
from training.rules.effects import PolicyEffect
from training.selectors import effects

TEMPLATE = "site/overview_pdf.html"
#: The PDF takes the first that fits on one page: how many concerns, contracts and pairs of charts.
LAYOUTS = ((8, 6, 2), (8, 6, 0), (5, 5, 0), (3, 3, 0), (2, 1, 0))


@dataclass(frozen=True)
class DeliveryReport:
    purchase: Purchase
    as_of: date
    #: Its concerns include any data that hurt the policy.
    order: OrderStanding
    effect: PolicyEffect | None
    #: Whose data the effect was measured on.
    effect_vendor: str
    #: Of the contracts that have a lot.
    charted: list[orders.Order]


def of_purchase(purchase: Purchase) -> DeliveryReport | None:
    """None until a vendor is awarded. It is never stored, since lateness moves with the date."""
    order = standing.of_purchase(purchase)
    if order is None:
        return None
    awarded = {each.offer for each in order.contracts}
    offers = [offer for offer in purchase.offers.all() if offer.pk in awarded]
    deliveries = [each for offer in offers for each in offer.deliveries.all()]
    vendors = {each.pk: str(each.offer) for each in deliveries}
    effect = effects.effect_on_policy(deliveries)
    harms = [
        Concern(
            kind="policy",
            tone="bad",
            vendor=vendors[each.delivery],
            text=f"{each.title}, effect on the policy. {each.sentence}",
            url=reverse(
                "delivery_trials" if each.measure == "trials" else "probes", args=[each.delivery]
            ),
        )
        for each in effects.policy_effects(deliveries)
        if each.verdict == "hurts"
    ]
    concerns = sorted([*order.concerns, *harms], key=lambda each: each.tone != "bad")
    return DeliveryReport(
        purchase=purchase,
        as_of=timezone.localdate(),
        order=order.model_copy(update={"concerns": concerns}),
        effect=effect,
        effect_vendor=vendors[effect.delivery] if effect else "",
        charted=[each for each in map(orders.offer_order, offers) if each.lines],
    )


def required(purchase: Purchase) -> DeliveryReport:
    if report := of_purchase(purchase):
        return report
    raise DomainError("No vendor is awarded yet, so there is no delivery to report on.")


def download(purchase: Purchase) -> FileResponse:
    report = required(purchase)
    contracts = sorted(report.order.contracts, key=lambda e: e.lateness.urgency, reverse=True)
    for most_concerns, most_contracts, most_charts in LAYOUTS:
        context = {
            "report": report,
            "concerns": report.order.concerns[:most_concerns],
            "more_concerns": len(report.order.concerns[most_concerns:]),
            "contracts": contracts[:most_contracts],
            "more_contracts": len(contracts[most_contracts:]),
            "charted": report.charted if len(report.charted) <= most_charts else [],
        }
        if pdf.count_pages(TEMPLATE, context) == 1:
            break
    name = f"{slugify(purchase.title)[:80] or 'purchase'}-overview-{report.as_of}.pdf"
    return attachment(BytesIO(pdf.render(TEMPLATE, context)), name)
