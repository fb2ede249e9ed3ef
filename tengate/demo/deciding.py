"""The demo's award, signature and record."""

from django.utils import timezone

from core.errors import DomainError
from decisions.models import Decision, Record
from decisions.rules import proposed_terms
from decisions.rules.award import Proposal
from decisions.selectors import decision_content
from decisions.services import proposals, signing
from procurement.models import Offer
from tengate.demo import working
from tengate.demo.cast import Cast

REASON = (
    "Arcline Robotics ranks first among the offers that cleared the gates and knock-outs, and its "
    "pilot met all four thresholds. Corvid Data quoted less, but its pilot fell well short of the "
    "yield that it claimed."
)


def propose(cast: Cast, offer: Offer, reason: str = REASON) -> Decision:
    basis = decision_content.CurrentPurchase(offer.purchase).basis
    [recorded] = [item for item in basis.offers if item.id == offer.pk]
    terms = proposed_terms.propose(basis, recorded, today=timezone.localdate(), shares=1)
    proposal = Proposal.parse({"awards": [{"offer": offer.pk, "terms": terms}], "reason": reason})
    return proposals.propose(actor=cast.lead, purchase=offer.purchase, proposal=proposal)


def sign(cast: Cast, decision: Decision) -> None:
    signing.answer(
        actor=cast["approver"],
        decision=decision,
        content_hash=decision.content_hash,
        password=cast.accounts["approver"].password,
    )


def sealed(decision: Decision) -> Record:
    working.run_jobs(decision.purchase)
    decision.refresh_from_db()
    if decision.state != Decision.State.SEALED:
        raise DomainError("The purchase changed before its record was sealed.")
    return decision.record
