"""The all-in cost of offers, with the inputs from which anybody can recompute it.

Everything reads through `.all()`, so that the prefetches spare the queries of a list. The caller
has the offers from `access`, with the right to read them.
"""

from collections.abc import Iterable
from decimal import Decimal

from procurement.models import CostAdjustmentVersion, Measurement, Offer, Purchase
from procurement.rules import cost, rate_card, risks
from procurement.rules.questions import Answers
from procurement.rules.quote import Assumptions, Quote, YieldSource
from procurement.rules.rate_card import CostAdjustment, Costing, CostPlan
from procurement.selectors import offer_eligibility

PURCHASE_PREFETCH = ("spec_versions", "cost_plans")
OFFER_PREFETCH = ("measurements", "cost_adjustments")
PREFETCH = (*PURCHASE_PREFETCH, *(f"offers__{name}" for name in OFFER_PREFETCH))

_SOURCES: dict[str, YieldSource] = {
    Measurement.Source.LOTS: "delivered",
    Measurement.Source.PILOT: "piloted",
}


def offer_costing(offer: Offer) -> Costing:
    """Without a rank, so that it does not depend on any other offer."""
    quote, assumed = _quote(offer), assumptions(offer.purchase)
    found = cost.all_in(quote, assumed)
    return Costing(offer=offer.pk, quote=quote, assumptions=assumed, cost=found)


def ranked(offers: Iterable[Offer]) -> list[Costing]:
    """Cheapest first. What cannot be costed comes last, unranked, with `cost.missing`."""
    costings = sorted(map(offer_costing, offers), key=lambda costing: cost.order(costing.cost))
    costs = cost.rank(costing.cost for costing in costings)
    return [
        costing.model_copy(update={"cost": found})
        for costing, found in zip(costings, costs, strict=True)
    ]


def of_purchase(purchase: Purchase) -> list[Costing]:
    return ranked(offer_eligibility.received(purchase))


def risk_notes(offer: Offer) -> list[risks.RiskNote]:
    purchase = offer.purchase
    spec = purchase.spec.document if purchase.spec else None
    answers = offer.answers or Answers(currency=purchase.currency)
    return risks.notes(purchase.bank, answers, spec, plan(purchase), purchase.currency)


def uncounted(offer: Offer) -> list[risks.RiskNote]:
    """The risk notes that belong beside the figure itself."""
    purchase = offer.purchase
    if not (offer.answers and purchase.spec):
        return []
    return risks.uncounted(purchase.bank, offer.answers, purchase.spec.document, plan(purchase))


def assumptions(purchase: Purchase) -> Assumptions:
    spec = purchase.spec.document if purchase.spec else None
    return rate_card.assumptions(plan(purchase), spec, purchase.currency)


def plan(purchase: Purchase) -> CostPlan:
    versions = list(purchase.cost_plans.all())
    return CostPlan.model_validate(versions[-1].content if versions else {})


def adjustment(offer: Offer) -> CostAdjustment:
    version = adjusted(offer)
    return CostAdjustment.model_validate(version.content if version else {})


def adjusted(offer: Offer) -> CostAdjustmentVersion | None:
    return max(offer.cost_adjustments.all(), key=lambda row: row.number, default=None)


def _quote(offer: Offer) -> Quote:
    purchase = offer.purchase
    return rate_card.quote(
        str(offer),
        bank=purchase.bank,
        answers=offer.answers or Answers(currency=purchase.currency),
        spec=purchase.spec.document if purchase.spec else None,
        plan=plan(purchase),
        adjustment=adjustment(offer),
        measured=_measured_yields(offer),
    )


def _measured_yields(offer: Offer) -> dict[YieldSource, Decimal]:
    """That of the lots, or else of the pilot."""
    rows = {
        row.source: row for row in offer.measurements.all() if row.requirement == "usable_yield"
    }
    for source, name in _SOURCES.items():
        if (row := rows.get(source)) and row.value is not None:
            return {"self-reported" if row.self_reported else name: row.value / 100}
    return {}
