"""Agreeing on marks once they are open, confirming them, and settling a deadlock."""

from collections.abc import Mapping

from django.db import transaction

from core.errors import DomainError, StaleEdit
from core.models import User
from core.revisions import require_revision
from procurement.models import Offer, Stage
from procurement.services.transactions import begin, log, require_reason
from scorecards import access
from scorecards.models import AgreedMark, AgreementDraft, Confirmation, Referral
from scorecards.rules.marks import Settlement, needs_reason
from scorecards.selectors import agreement_drafts, results
from scorecards.selectors.results import CriterionResult, Result, State
from scorecards.services import lapses, notices


@transaction.atomic
def save_draft(*, actor: User, offer: Offer, typed: dict[str, str], revision: int | None) -> int:
    """Returns the new revision. Nothing is agreed by this, so no confirmation is voided."""
    result = _begin(actor, offer)
    require_revision(revision, agreement_drafts.draft_of(result).revision, "The draft")
    _store_draft(result, typed)
    return agreement_drafts.draft_of(result).revision


@transaction.atomic
def agree(*, actor: User, offer: Offer, marks: Mapping[str, Settlement], fingerprint: str) -> bool:
    """Returns whether anything changed, which voids the offer's confirmations."""
    result = _begin(actor, offer)
    lines = {line.criterion.key: line for line in result.lines}
    rows: list[AgreedMark] = []
    faults: dict[str, str] = {}
    for key, given in marks.items():
        if key not in lines:
            raise DomainError(f"The rubric has no criterion “{key}”.")
        try:
            if row := _changed(actor, result, lines[key], given):
                rows.append(row)
        except DomainError as error:
            faults |= {f"{key}.{field}": message for field, message in error.fields.items()}
    # Marks that are stored already are a retry, whatever its fingerprint.
    if rows or faults:
        _require_seen(result, fingerprint)
    if faults:
        raise DomainError(" ".join(faults.values()), fields=faults)
    if not rows:
        return False
    AgreedMark.objects.bulk_create(rows)
    if typed := agreement_drafts.draft_of(result).typed:
        settled = {row.criterion for row in rows}
        _store_draft(
            result, {n: t for n, t in typed.items() if n.rpartition(".")[0] not in settled}
        )
    names = ", ".join(lines[row.criterion].criterion.name for row in rows)
    voided = ", which voids its confirmation" if result.confirmed_by else ""
    log(
        actor,
        result.offer.purchase,
        "scoring.agreed",
        f"recorded the agreement on {names} for {offer}{voided}",
        offer=offer.pk,
        marks={
            r.criterion: {"mark": r.mark, "reason": r.reason, "comment": r.comment} for r in rows
        },
    )
    return True


@transaction.atomic
def confirm(*, actor: User, offer: Offer, fingerprint: str) -> None:
    """All of an offer's marks in one action. `fingerprint` is that of the marks that were read."""
    result = _begin(actor, offer)
    _require_seen(result, fingerprint)
    if names := [line.criterion.name for line in result.unsettled]:
        raise DomainError(f"Agree on a mark first for: {', '.join(names)}.")
    if actor in result.confirmed_by:
        return
    Confirmation.objects.create(offer=offer, person=actor, fingerprint=fingerprint)
    purchase, summary = result.offer.purchase, f"confirmed the marks of {offer}"
    agreed = {line.criterion.key: line.agreed for line in result.lines}
    log(actor, purchase, "scoring.confirmed", summary, offer=offer.pk, marks=agreed)
    lapses.after_confirming(offer)


@transaction.atomic
def refer(*, actor: User, offer: Offer, referee: User, reason: str) -> None:
    """Hand a deadlock to a third person, whose rulings and confirmation replace the scorers'."""
    begin(actor, offer.purchase, stage=Stage.SCORING)
    result = access.result(actor, offer.pk)
    access.require_reconciler(actor, result)
    _require_open(result)
    if result.state == State.CONFIRMED:
        raise DomainError("The marks are confirmed, so there is no deadlock.")
    if referee not in referees(result):
        raise DomainError.at("referee", "Choose a member who has no part in scoring this offer.")
    reason = require_reason(reason)
    basis = sorted(card.pk for card in result.counting)
    if (last := result.referral) and (last.referee, last.reason) == (referee, reason):
        return  # The same referral, sent twice.
    Referral.objects.create(offer=offer, referee=referee, basis=basis, reason=reason, made_by=actor)
    purchase, summary = result.offer.purchase, f"asked {referee} to settle a deadlock over {offer}"
    log(actor, purchase, "scoring.deadlock_referred", summary, offer=offer.pk, reason=reason)
    text = f"{actor} asks you to settle the marks for {offer}. The reason: {reason}"
    notices.tell([referee], purchase, subject="A deadlock to settle", text=text)


def referees(result: Result) -> list[User]:
    barred = results.conflicted(result.offer)
    barred |= {pk for card in result.cards for pk in (card.scorer_id, card.deputy_id) if pk}
    return [p for p in result.offer.purchase.readers if p.is_active and p.pk not in barred]


def _begin(actor: User, offer: Offer) -> Result:
    begin(actor, offer.purchase, stage=Stage.SCORING)
    result = access.result(actor, offer.pk)
    access.require_decider(actor, result)
    _require_open(result)
    return result


def _store_draft(result: Result, typed: dict[str, str]) -> None:
    content = {
        "basis": agreement_drafts.basis(result),
        "typed": agreement_drafts.unrecorded(result, typed),
    }
    AgreementDraft.objects.update_or_create(offer=result.offer, defaults=content)


def _require_seen(result: Result, fingerprint: str) -> None:
    if fingerprint != result.fingerprint:
        raise StaleEdit(
            "The agreed marks were changed elsewhere after you opened them, so this was not "
            "saved. Open them in a new tab to compare."
        )


def _require_open(result: Result) -> None:
    if not result.is_open:
        raise DomainError(f"{result.offer} has no open marks to reconcile. {result.pending}.")


def _changed(
    actor: User, result: Result, line: CriterionResult, given: Settlement
) -> AgreedMark | None:
    name = line.criterion.name
    mark = line.agreed if given.mark is None else given.mark
    reason = line.reason if given.reason is None else given.reason
    comment = line.comment if given.comment is None else given.comment
    if (mark, reason, comment) == (line.agreed, line.reason, line.comment):
        return None
    if line.ruled_by and not result.referral:
        raise DomainError.at("mark", f"{name} was settled by {line.ruled_by}.")
    is_ruling = bool(result.referral and (line.ruled_by or mark != line.agreed))
    if line.carries_over:
        if mark != line.agreed:
            raise DomainError.at("mark", f"The marks on {name} are equal, and carry over.")
        mark = None
    if (
        mark is not None
        and not reason
        and (is_ruling or needs_reason(line.criterion, line.marks, mark))
    ):
        raise DomainError.at("reason", f"Give the reason for the mark on {name}.")
    return AgreedMark(
        offer=result.offer,
        criterion=line.criterion.key,
        basis=line.basis,
        mark=mark,
        reason=reason,
        comment=comment,
        is_ruling=is_ruling,
        made_by=actor,
    )
