"""What the overview leads with after the award, for its page, its PDF and the API."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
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
from tengate.dashboard import summaries
from training.rules.effects import PolicyEffect
from training.selectors import effects

TEMPLATE = "site/overview_pdf.html"
#: The PDF takes the first that fits on one page: how many concerns, contracts, pairs of charts,
#: and next steps and lots.
LAYOUTS = (
    (8, 6, 2, 5),
    (8, 6, 2, 3),
    (8, 6, 2, 2),
    (8, 6, 0, 3),
    (5, 5, 0, 2),
    (3, 3, 0, 0),
    (2, 1, 0, 0),
)
LOTS_SHOWN = 5


@dataclass(frozen=True)
class Pace:
    """Usable hours per week."""

    so_far: Decimal
    #: To finish by the end date. None without one, or once it has passed.
    needed: Decimal | None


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

    @property
    def other_concerns(self) -> list[Concern]:
        """Those that the headline figures do not state. Of a split, they blur the vendors."""
        is_split = len(self.order.contracts) > 1
        stated = {"overrun"} if is_split else {"overrun", "lateness", "yield"}
        return [each for each in self.order.concerns if each.kind not in stated]

    @property
    def latest_lots(self) -> list[orders.OrderedLot]:
        lines = [line for order in self.charted for line in order.lines]
        return sorted(lines, key=lambda line: -line.lot.pk)[:LOTS_SHOWN]

    @property
    def pace(self) -> Pace | None:
        """Of the contract that the schedule is about, while it has hours to come."""
        vendor, end = self.order.lateness_vendor, self.order.lateness.end_date
        contract = next(each for each in self.order.contracts if each.vendor == vendor)
        paces = [e.forecast.weekly_hours for e in self.charted if e.offer.pk == contract.offer]
        if not (contract.hours_to_come and paces and paces[0]):
            return None
        days_left = (end - self.as_of).days if end else 0
        return Pace(paces[0], contract.hours_to_come * 7 / days_left if days_left > 0 else None)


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
    concerns = report.other_concerns
    steps = summaries.current(purchase).steps
    for most_concerns, most_contracts, most_charts, most_rows in LAYOUTS:
        context = {
            "report": report,
            "concerns": concerns[:most_concerns],
            "more_concerns": len(concerns[most_concerns:]),
            "contracts": contracts[:most_contracts],
            "more_contracts": len(contracts[most_contracts:]),
            "steps": steps[:most_rows],
            "more_steps": len(steps[most_rows:]),
            "lots": report.latest_lots[:most_rows],
            "charted": report.charted if len(report.charted) <= most_charts else [],
        }
        if pdf.count_pages(TEMPLATE, context) == 1:
            break
    name = f"{slugify(purchase.title)[:80] or 'purchase'}-overview-{report.as_of}.pdf"
    return attachment(BytesIO(pdf.render(TEMPLATE, context)), name)
