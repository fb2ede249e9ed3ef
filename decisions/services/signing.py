"""An approver's signature or refusal."""

from django.db import transaction

from core.errors import DomainError, StaleEdit
from core.models import User
from core.services import identity, jobs, mail, notices
from decisions import access
from decisions.models import Approval, Decision
from decisions.selectors import decision_content
from decisions.services import proposals
from procurement.models import Role
from procurement.services.transactions import begin, log

REFUSED = "decision.refused"


def answer(
    *,
    actor: User,
    decision: Decision,
    content_hash: str,
    signed: bool = True,
    comment: str = "",
    **proof: str,
) -> Approval:
    """Sign the content that has this hash, or refuse it. The last signature starts the sealing.

    `proof` is what `identity.require` takes.
    """
    access.require_signer(actor, decision)
    if not (signed or comment.strip()):
        raise DomainError.at("comment", "Say why you refuse, so that the lead can act on it.")
    identity.require(actor, **proof)
    with transaction.atomic():
        begin(actor, decision.purchase, Role.APPROVER, after_decision=decision.is_further_order)
        access.require_signer(actor, decision)
        proposals.require_live(decision)
        if decision.approvals.filter(person=actor).exists():
            raise DomainError("You have signed this already.")
        if content_hash != decision.content_hash:
            raise StaleEdit("This is not the proposal that you read. Open it again.")
        if not (change := decision_content.change_since(decision)):
            return _record_answer(actor, decision, signed, comment.strip())
        proposals.void(decision, change)
    # Outside the transaction, so that the proposal stays void.
    raise StaleEdit(f"The proposal is void, and the lead has to make it again. {change}")


def _record_answer(actor: User, decision: Decision, signed: bool, comment: str) -> Approval:
    purchase = decision.purchase
    entry = log(
        actor,
        purchase,
        "decision.signed" if signed else REFUSED,
        f"{'signed' if signed else 'refused'} proposal {decision.number}",
        content_hash=decision.content_hash,
        reason=comment,
    )
    approval = decision.approvals.create(
        person=actor, signed=signed, comment=comment, given_at=entry.at
    )
    decision.checked_length = entry.number
    if not signed:
        proposals.end(decision, Decision.State.REFUSED, comment)
        path = decision.get_absolute_url()
        context = {"approval": approval, "url": mail.absolute(path)}
        notices.tell(
            decision.author,
            chain_id=purchase.chain_id,
            about=path,
            template="signature_refused",
            context=context,
        )
    elif decision.approvals.count() == decision.signers.count():
        decision.state = Decision.State.SEALING
        decision.job = jobs.enqueue(
            task="decisions.seal_record",
            label="Sealing the record",
            args={"decision": decision.pk},
            chain_id=purchase.chain_id,
        )
    decision.save(update_fields=["state", "job", "checked_length"])
    return approval
