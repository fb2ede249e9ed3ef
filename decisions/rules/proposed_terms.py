"""The contract terms that the evidence suggests. The lead may change each."""

from datetime import date, timedelta
from decimal import Decimal
from math import ceil, floor
from typing import Any

from decisions.rules import award
from decisions.rules.basis import Basis, RecordedOffer
from procurement.rules.comparison import Reading
from procurement.rules.contract_rates import RateCard
from procurement.rules.terms import Terms

MAX_WEEKS = 520


def propose(basis: Basis, offer: RecordedOffer, *, today: date, shares: int = 1) -> dict[str, Any]:
    """The fields of `Terms`, of which the price is None if the offer states none."""
    quote = offer.costing.quote
    hours = round(offer.costing.assumptions.usable_hours / shares, 2)
    limit, claim, _ = figures(basis, offer, "weekly_hours")
    weekly = claim or limit
    weeks = ceil(hours / weekly) if weekly else None
    found = {
        "usable_hours": hours,
        "weekly_hours": weekly or None,
        "end_date": today + timedelta(weeks=weeks) if weeks and weeks <= MAX_WEEKS else None,
        "price": award.offered_price(offer),
        "price_per": "usable_hour" if quote.is_for_usable else "raw_hour",
        "currency": quote.currency,
        "committed_yield": _commitment(*figures(basis, offer, "usable_yield")) or None,
        "recollection_threshold": quote.recollect_above and quote.recollect_above * 100,
        "label_accuracy": _commitment(*figures(basis, offer, "label_accuracy")),
        "delivery_format": _format(basis, offer),
        "conditions": offer.conditions,
        "rate_card": RateCard.offered_in(quote).model_dump(),
    }
    return {
        name: found[name] if name in found else term.get_default()
        for name, term in Terms.model_fields.items()
    }


def figures(
    basis: Basis, offer: RecordedOffer, key: str
) -> tuple[Decimal | None, Decimal | None, Decimal | None]:
    """The spec's limit, the vendor's claim and the pilot's measurement of one requirement."""
    requirement, pilot = basis.spec.requirement(key), basis.pilot(offer)
    parts = [p for p in basis.questions.parts if p.requirement == key and p.kind.is_numeric]
    measured = [m.value for m in (pilot.measured if pilot else ()) if m.requirement.key == key]
    return (
        requirement.value if requirement else None,
        offer.answers.number(parts[0].key) if parts else None,
        measured[0] if measured else None,
    )


def grounds(basis: Basis, offer: RecordedOffer, key: str, unit: str) -> str:
    """As in "Spec 85%, claim 88%, pilot 91.2%"."""
    found = zip(("spec", "claim", "pilot"), figures(basis, offer, key), strict=True)
    words = [
        f"{name} {Reading(value=value, unit=unit).text}"
        for name, value in found
        if value is not None
    ]
    return ", ".join(words).capitalize()


def _commitment(
    limit: Decimal | None, claim: Decimal | None, piloted: Decimal | None
) -> Decimal | None:
    """What the pilot showed, but no more than was claimed and no less than the spec needs."""
    shown = [] if piloted is None else [Decimal(floor(piloted))]
    promised = min([*shown, *([] if claim is None else [claim])], default=None)
    return max((each for each in (promised, limit) if each is not None), default=None)


def _format(basis: Basis, offer: RecordedOffer) -> str:
    wanted = basis.spec.requirement("delivery_format")
    stated = offer.answers.values.get("delivery_format", [])
    offered = [stated] if isinstance(stated, str) else stated
    options = wanted.options if wanted else offered
    return next(iter([name for name in options if name in offered] or options), "")


# Released names.
of = propose
