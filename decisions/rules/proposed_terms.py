"""The contract terms that the evidence suggests. The lead may change each."""

from datetime import date
from decimal import Decimal
from math import floor
from typing import Any

from decisions.rules import award, schedule
from decisions.rules.basis import Basis, RecordedOffer
from procurement.rules.comparison import Reading
from procurement.rules.contract_rates import RateCard
from procurement.rules.terms import APPEAL_DAYS, Terms

MAX_WEEKS = schedule.MAX_WEEKS
#: These follow from the spec and the day, and not from the offer's prices and promises.
KEPT_ON_REVISION = ("usable_hours", "end_date", "conditions")


def propose(
    basis: Basis,
    offer: RecordedOffer,
    *,
    today: date,
    shares: int = 1,
    covered: Decimal = Decimal(0),
) -> dict[str, Any]:
    """The fields of `Terms`, of which the price is None if the offer states none.

    `covered` is the hours of the spec that other contracts have delivered or will deliver.
    """
    quote = offer.costing.quote
    needed = offer.costing.assumptions.usable_hours
    hours = round((needed - covered if covered < needed else needed) / shares, 2)
    limit, claim, _ = figures(basis, offer, "weekly_hours")
    weekly = claim or limit
    found = {
        "usable_hours": hours,
        "weekly_hours": weekly or None,
        "end_date": schedule.end_date(hours, weekly, today),
        "price": award.offered_price(offer),
        "price_per": "usable_hour" if quote.is_for_usable else "raw_hour",
        "currency": quote.currency,
        "committed_yield": _commitment(*figures(basis, offer, "usable_yield")) or None,
        "recollection_threshold": quote.recollect_above and quote.recollect_above * 100,
        "label_accuracy": _commitment(*figures(basis, offer, "label_accuracy")),
        "delivery_format": _format(basis, offer),
        "conditions": offer.conditions,
        "appeal_days": APPEAL_DAYS,
        "rate_card": RateCard.offered_in(quote).model_dump(),
    }
    return {
        name: found[name] if name in found else term.get_default()
        for name, term in Terms.model_fields.items()
    }


def carried_over(
    terms: Terms, then: Basis, basis: Basis, offer: RecordedOffer, *, today: date
) -> dict[str, Any]:
    """A contract's terms, with what the vendor has revised in its offer since the record."""
    agreed, earlier = terms.model_dump(), then.offer(offer.id)
    if earlier is None or earlier.revision == offer.revision:
        return agreed
    old, new = propose(then, earlier, today=today), propose(basis, offer, today=today)
    return _revised(agreed, old, {k: v for k, v in new.items() if k not in KEPT_ON_REVISION})


def _revised(agreed: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return agreed | {
        name: _revised(agreed[name], old[name], value) if isinstance(agreed[name], dict) else value
        for name, value in new.items()
        if value != old[name]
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
