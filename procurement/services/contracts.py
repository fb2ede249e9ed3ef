"""What a sealed record does to the contracts. Call these under the purchase's lock."""

from collections.abc import Collection, Mapping
from datetime import datetime

from procurement.models import Contract, Offer, Purchase
from procurement.rules.terms import Terms
from procurement.selectors import contracts
from procurement.services.transactions import log

State = Contract.State


def apply_record(
    purchase: Purchase,
    awarded: Mapping[int, Terms],
    *,
    restarted: Collection[int] = (),
    reference: str,
    at: datetime,
) -> None:
    """`awarded` is by offer. A contract that a lead ended stays so, unless it is `restarted`."""
    for offer in purchase.offers.prefetch_related("contracts"):
        last, terms = contracts.latest(offer), awarded.get(offer.pk)
        if last and last.state == State.RUNNING:
            if terms is None:
                _replace(last, State.SUPERSEDED, reference, at)
                _log(offer, "superseded", "ended", reference)
            elif terms != last.terms:
                amend(last, terms, reference=reference, at=at)
        elif terms and (last is None or last.state != State.ENDED or offer.pk in restarted):
            _start(offer, terms, reference, at)
            if last:
                _log(offer, "restarted", "restarted", reference)


def amend(contract: Contract, terms: Terms, *, reference: str, at: datetime) -> Contract:
    """Returns the next version. Lots keep pointing at the earlier one, and so keep their terms."""
    _replace(contract, State.AMENDED, reference, at)
    _log(contract.offer, "amended", "amended", reference)
    return _start(contract.offer, terms, reference, at)


def _start(offer: Offer, terms: Terms, reference: str, at: datetime) -> Contract:
    return offer.contracts.create(content=terms.to_json(), starts_at=at, record=reference)


def _replace(contract: Contract, state: Contract.State, reference: str, at: datetime) -> None:
    contract.ended_at, contract.replaced = at, state
    contract.end_reason = f"Superseded by record {reference}"
    contract.save(update_fields=["ended_at", "replaced", "end_reason"])


def _log(offer: Offer, action: str, verb: str, reference: str) -> None:
    summary = f"{verb} the contract with {offer}, by record {reference}"
    log(None, offer.purchase, f"contract.{action}", summary, offer=offer.pk, record=reference)
