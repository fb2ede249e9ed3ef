"""Proposing a decision, taking it back, and reopening one that is signed."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from core import canonical
from core.documents import Document
from core.errors import DomainError
from core.models import Job, User
from core.revisions import is_repeat
from core.rules import versions
from core.services import audit, jobs, mail, notices
from core.templatetags.display import day
from decisions.models import Decision, ProposalDraft
from decisions.rules import award, earlier_contracts, recompute, risks
from decisions.rules.award import Proposal
from decisions.rules.basis import Basis
from decisions.rules.snapshot import Order
from decisions.selectors import decision_content
from procurement.models import Purchase, Role
from procurement.rules.contract_rates import RateCard
from procurement.services.transactions import begin, log, require_reason

SIGNER_REPLACED = "decision.signer_replaced"


@transaction.atomic
def save_draft(
    *, actor: User, purchase: Purchase, typed: Mapping[str, str | None], revision: int
) -> ProposalDraft:
    """None forgets a field."""
    begin(actor, purchase, Role.LEAD)
    draft, _ = ProposalDraft.objects.get_or_create(purchase=purchase)
    merged = draft.typed | dict(typed)
    kept = {name: text for name, text in merged.items() if text is not None}
    if is_repeat(revision, draft.revision, "The draft", unchanged=kept == draft.typed):
        return draft
    draft.typed = kept
    draft.revision += 1
    draft.save()
    return draft


@transaction.atomic
def propose(*, actor: User, purchase: Purchase, proposal: Proposal) -> Decision:
    """Freeze the proposal with all that it rests on, and ask every approver to sign."""
    begin(actor, purchase, Role.LEAD)
    require_none_waiting(purchase)
    present = decision_content.CurrentPurchase(purchase)
    if blockers := present.blockers() + signer_gaps(actor, purchase):
        raise DomainError(f"Nothing can be proposed yet. {' '.join(blockers)}")
    faults = award.faults(present.basis, proposal) or past_end_dates(purchase, proposal)
    if faults := faults or earlier_contracts.faults(present.contracts, proposal):
        raise DomainError(" ".join(faults.values()), fields=faults)
    content = present.content(
        _completed(present.basis, proposal), decision_content.signatory(actor)
    )
    # Nobody should be asked to sign what would then fail its own verification.
    if wrong := list(recompute.results(content)):
        raise DomainError(f"The evidence does not add up. {' '.join(wrong)}")
    evidence = decision_content.evidence_hash(purchase) if content.supersedes else ""
    warnings = risks.schedule_warnings(
        content.basis, content.proposal, content.contracts, timezone.localdate()
    )
    return freeze(
        actor, purchase, content, content.order, evidence_hash=evidence, warnings=warnings
    )


def require_none_waiting(purchase: Purchase) -> None:
    """Call it under the lock. It voids a proposal that a change has overtaken."""
    if live := purchase.decisions.filter(state__in=Decision.LIVE).first():
        if not (change := decision_content.change_since(live)):
            kind = live.get_kind_display().lower()
            raise DomainError(f"A {kind} is waiting for signatures. Withdraw it first.")
        void(live, change)


def freeze(
    author: User, purchase: Purchase, content: Document, order: Order, **fields: object
) -> Decision:
    """Store what is to be signed, and ask every approver. Call it under the lock."""
    text = canonical.dumps(content)
    decision = Decision(
        purchase=purchase,
        number=purchase.decisions.count() + 1,
        text=text,
        content_hash=canonical.hash_text(text),
        ordered=order.to_json(),
        author=author,
        **fields,
    )
    what = "to order more" if decision.is_further_order else "of the decision"
    signers = purchase.holders(Role.APPROVER)
    decision.checked_length = log(
        author,
        purchase,
        "decision.proposed",
        f"made proposal {decision.number} {what}",
        content_hash=decision.content_hash,
        signers=[person.pk for person in signers],
    ).number
    decision.save()
    decision.signers.set(signers)
    for person in signers:
        _ask(person, decision)
    return decision


def signer_gaps(author: User, purchase: Purchase) -> list[str]:
    if set(purchase.holders(Role.APPROVER)) - {author}:
        return []
    return ["The team needs an approver other than the decision's author."]


@transaction.atomic
def withdraw(*, actor: User, decision: Decision, reason: str) -> None:
    begin(actor, decision.purchase, Role.LEAD, after_decision=decision.is_further_order)
    require_live(decision)
    end(decision, Decision.State.WITHDRAWN, require_reason(reason))
    jobs.cancel(Job.objects.filter(pk=decision.job_id or 0))
    summary = f"withdrew proposal {decision.number}"
    log(actor, decision.purchase, "decision.withdrawn", summary, reason=decision.end_reason)


@transaction.atomic
def replace_signer(
    *, actor: User, decision: Decision, absent: User, deputy: User, reason: str
) -> None:
    """The other signatures stand, since what they signed is the same."""
    purchase = decision.purchase
    begin(actor, purchase, Role.LEAD, after_decision=decision.is_further_order)
    require_live(decision)
    if absent not in decision.awaited:
        raise DomainError.at("absent", f"No signature of {absent} is awaited.")
    signers = set(decision.signers.all())
    if deputy in signers or deputy not in purchase.holders(Role.APPROVER):
        raise DomainError.at("deputy", "Choose an approver who is not a signer yet.")
    if (signers - {absent}) | {deputy} == {decision.author}:
        raise DomainError.at("deputy", "Somebody other than the decision's author must sign.")
    reason = require_reason(reason)
    decision.signers.remove(absent)
    decision.signers.add(deputy)
    _ask(deputy, decision)
    summary = f"replaced {absent} with {deputy} as a signer of proposal {decision.number}"
    entry = log(actor, purchase, SIGNER_REPLACED, summary, reason=reason, deputy=deputy.pk)
    if not decision_content.change_since(decision):
        Decision.objects.filter(pk=decision.pk).update(checked_length=entry.number)


@transaction.atomic
def reopen(*, actor: User, purchase: Purchase, reason: str) -> None:
    """Let figures change again. The record and its contracts stand until another is sealed."""
    begin(actor, purchase, Role.LEAD, after_decision=True)
    if purchase.is_open:
        raise DomainError("Only a purchase that is signed can be reopened.")
    reason = require_reason(reason)
    require_none_waiting(purchase)
    purchase.state, purchase.closed_at = Purchase.State.OPEN, None
    purchase.save()
    evidence = {
        "basis_hash": decision_content.basis_hash(purchase, with_lots=False),
        "rules": versions.current(),
    }
    summary = "reopened the purchase, to supersede its record"
    log(actor, purchase, decision_content.REOPENED, summary, reason=reason, **evidence)


@transaction.atomic
def keep_record(*, actor: User, purchase: Purchase) -> None:
    """Close a reopened purchase again, if nothing in it was changed. Lots may have come."""
    begin(actor, purchase, Role.LEAD)
    if not (entry := decision_content.reopening(purchase)):
        raise DomainError("This purchase was not reopened.")
    if purchase.decisions.filter(state__in=Decision.LIVE).exists():
        raise DomainError("A proposal is waiting for signatures. Withdraw it first.")
    then = entry.content["data"]
    # Version 0.1.0 did not log its rules, and its hash covered what lots had measured.
    with versions.using(then.get("rules", 1)):
        hashes = (decision_content.basis_hash(purchase, with_lots=each) for each in (False, True))
        if then["basis_hash"] not in hashes:
            raise DomainError("The evidence has changed since, so it needs a superseding record.")
    purchase.state, purchase.closed_at = Purchase.State.DECIDED, timezone.now()
    purchase.save()
    log(actor, purchase, "decision.kept", "closed the purchase again, keeping its record")


def require_live(decision: Decision) -> None:
    """Call it under the lock."""
    decision.refresh_from_db(fields=["state", "job"])
    if not decision.is_live:
        state = decision.get_state_display().lower()
        raise DomainError(f"{decision} is {state}, so it can no longer change.")


def void(decision: Decision, change: str) -> None:
    end(decision, Decision.State.VOID, change)
    audit.append(
        actor=None,
        chain_id=decision.purchase.chain_id,
        action="decision.voided",
        summary=f"voided proposal {decision.number} and its signatures",
        data={"reason": change},
    )


def end(decision: Decision, state: Decision.State, reason: str) -> None:
    decision.state, decision.end_reason = state, reason
    decision.save(update_fields=["state", "end_reason"])


def past_end_dates(purchase: Purchase, proposal: Proposal) -> dict[str, str]:
    """A superseding record may correct a contract that has already run its course."""
    if decision_content.record_in_force(purchase):
        return {}
    return {
        f"awards.{index}.terms.end_date": f"The end date, {day(end)}, has passed."
        for index, each in enumerate(proposal.awards)
        if (end := each.terms.end_date) and end < timezone.localdate()
    }


def _completed(basis: Basis, proposal: Proposal) -> Proposal:
    """With the conditions on which gates were passed, a rate card, and a tidy format list."""
    awards = []
    for each in proposal.awards:
        offer = basis.offer(each.offer)
        assert offer is not None
        conditions = list(dict.fromkeys(filter(None, offer.conditions + each.terms.conditions)))
        rates = each.terms.rate_card or RateCard.offered_in(offer.costing.quote)
        formats = ", ".join(each.terms.formats)
        terms = each.terms.model_copy(
            update={"conditions": conditions, "rate_card": rates, "delivery_format": formats}
        )
        awards.append(each.model_copy(update={"terms": terms}))
    return proposal.model_copy(update={"awards": awards})


def _ask(person: User, decision: Decision) -> None:
    path = decision.get_absolute_url()
    context = {"decision": decision, "url": mail.absolute(path)}
    notices.tell(
        person,
        chain_id=decision.purchase.chain_id,
        about=path,
        template="signature_wanted",
        context=context,
    )
