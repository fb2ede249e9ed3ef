"""The terms that a proposal starts from: those of each contract, else those of the offer."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.utils import timezone

from decisions.rules import earlier_contracts, proposed_terms
from decisions.rules.basis import RecordedOffer
from decisions.selectors.decision_content import CurrentPurchase
from procurement.models import Contract
from procurement.selectors import contracts


def by_offer(
    present: CurrentPurchase, offers: Sequence[RecordedOffer]
) -> dict[int, dict[str, Any]]:
    """The fields of `Terms`. A newcomer is proposed the hours that no contract covers."""
    basis, today, chosen = present.basis, timezone.localdate(), {each.id: each for each in offers}
    record, earlier = present.record, present.contracts
    found, running = {}, {}
    for offer in present.offers:
        contract = contracts.latest(offer)
        if (
            record
            and contract
            and offer.pk in chosen
            and contract.state != Contract.State.SUPERSEDED
        ):
            then = record.decision.content.basis
            found[offer.pk] = proposed_terms.carried_over(
                contract.terms, then, basis, chosen[offer.pk], today=today
            )
            if contract.state == Contract.State.RUNNING:
                running[offer.pk] = contract.terms.usable_hours
    new = [each for each in offers if each.id not in found]
    over = [each for each in earlier if each.offer not in {*running, *(o.id for o in new)}]
    covered = earlier_contracts.accepted_hours(over) + sum(running.values(), Decimal(0))
    return found | {
        each.id: proposed_terms.propose(basis, each, today=today, shares=len(new), covered=covered)
        for each in new
    }
