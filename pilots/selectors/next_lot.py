"""The lot that a contract would open now. Reads through `.all()`, for a prefetch."""

import inspection
from pilots.models import Delivery
from pilots.rules import plan as rules
from procurement.models import Contract, Offer


def draft(offer: Offer, contract: Contract) -> Delivery:
    """Not saved. It has the contract's terms, and the checks of the lot or the pilot before it."""
    spec = offer.purchase.spec
    assert spec is not None
    latest = {each.kind: each for each in offer.deliveries.all()}
    last, pilot = latest.get(Delivery.Kind.LOT), latest.get(Delivery.Kind.PILOT)
    model = last or pilot
    plan = rules.for_lot(spec.document, contract.terms, model.plan if model else None)
    return Delivery(
        offer=offer,
        kind=Delivery.Kind.LOT,
        number=last.number + 1 if last else 1,
        contract=contract,
        spec=spec,
        planned=plan.to_json(),
        checks=model.checks if model else list(rules.CHECKS),
        urdf=model.urdf if model else "",
        profile=last.profile if last else _frozen_profile(pilot),
    )


def _frozen_profile(pilot: Delivery | None) -> dict[str, object]:
    """With each rig's lags as the pilot found them, so that a later drift shows."""
    profile = inspection.Profile.from_json(pilot.profile if pilot else {}).to_json()
    return profile | ({"baseline": pilot.report["baseline"]} if pilot and pilot.report else {})
