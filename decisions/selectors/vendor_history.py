"""Each vendor's part in some purchases, in a fixed number of queries."""

from collections.abc import Iterable

from core.db.prefetching import prefetch
from decisions.rules.snapshot import CostedAward, Order
from decisions.rules.track_record import Dealing
from decisions.selectors import contract_history
from pilots.models import Delivery
from procurement.models import Offer, Purchase
from procurement.selectors import offer_eligibility
from scorecards.rules.record import ScoredOffer
from scorecards.selectors import ranking
from training.selectors import effects

PREFETCH = (
    *offer_eligibility.PREFETCH,
    *ranking.PREFETCH,
    "memberships",
    *(f"offers__deliveries__{name}" for name in effects.PREFETCH),
    *contract_history.PREFETCH,
    "offers__declarations",
    "offers__measurements",
)
YIELDS = {"pilot": "Piloted", "lots": "Delivered"}


def dealings(purchases: Iterable[Purchase]) -> list[Dealing]:
    """With the results, which are only for those whom `access.may_read` allows."""
    found = []
    for purchase in prefetch(purchases, *PREFETCH):
        sealed = contract_history.sealed(purchase)
        order = sealed[-1].order if sealed else None
        scores = {each.offer: each for each in ranking.scored_offers(purchase)}
        for offer in purchase.offers.all():
            dealing = Dealing(
                purchase=purchase.pk,
                title=purchase.title,
                offer=offer.pk,
                vendor_id=offer.vendor_id,
                vendor=str(offer),
                outcome=_outcome(offer, order),
            )
            if offer.current:
                dealing = dealing.model_copy(update=_results(offer, order, scores.get(offer.pk)))
            found.append(dealing)
    return found


def _outcome(offer: Offer, order: Order | None) -> str:
    if _award(offer, order):
        return "Contract ended" if _has_ended(offer) else "Awarded"
    if offer.purchase.state == Purchase.State.CANCELLED:
        return "Purchase cancelled"
    if not offer.is_received:
        return "No offer" if offer.state == Offer.State.AWAITED else offer.get_state_display()
    return "Not awarded" if order else "Undecided"


def _award(offer: Offer, order: Order | None) -> CostedAward | None:
    """An award that was superseded before any lot leaves nothing to account for."""
    is_awarded = order and any(each.offer == offer.pk for each in order.awards)
    if is_awarded or any(each.is_lot for each in offer.deliveries.all()):
        return next(reversed(contract_history.awards(offer).values()), None)
    return None


def _has_ended(offer: Offer) -> bool:
    return all(contract.ended_at for contract in offer.contracts.all())


def _results(offer: Offer, order: Order | None, score: ScoredOffer | None) -> dict[str, object]:
    deliveries = offer.deliveries.all()
    accepted = [each for each in deliveries if each.state == Delivery.State.ACCEPTED]
    measured = [m for m in offer.measurements.all() if m.requirement == "usable_yield"]
    yields = {m.source: m.value for m in measured}
    reported = {m.source for m in measured if m.self_reported}
    parts = offer.purchase.bank.parts
    claim = next((p for p in parts if p.requirement == "usable_yield" and p.kind.is_numeric), None)
    award, delivered = _award(offer, order), contract_history.accepted(offer)
    return {
        "has_offer": True,
        "gates": offer_eligibility.offer_verdict(offer),
        "score": score.total if score else None,
        "rank": score.rank if score else None,
        "claimed_yield": offer.answers.number(claim.key) if claim and offer.answers else None,
        "piloted_yield": yields.get("pilot"),
        "delivered_yield": yields.get("lots"),
        "self_reported": [name for source, name in YIELDS.items() if source in reported],
        "pilots": [each.verdict for each in deliveries if each.kind == Delivery.Kind.PILOT],
        "lots_accepted": len(accepted),
        "lots_sent_back": sum(each.state == Delivery.State.SENT_BACK for each in deliveries),
        "policy_effects": effects.policy_effects(deliveries),
        "accepted_hours": delivered.hours,
        "accepted_cost": delivered.cost if award else None,
        "award": award,
        "contract_ended": bool(award) and _has_ended(offer),
    }
