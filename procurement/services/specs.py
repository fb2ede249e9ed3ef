"""Drafting and publishing the acceptance spec."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from core import canonical
from core.errors import DomainError
from core.models import User
from procurement import access
from procurement.models import Amendment, Purchase, Role, SpecDraft, SpecVersion, Stage
from procurement.rules.drafting import Removal
from procurement.rules.spec import Spec
from procurement.selectors import spec_draft
from procurement.services import banks, notices, purchases
from procurement.services.transactions import amend, begin, log, require_reason, require_revision

REMOVALS_KEPT = 20


@transaction.atomic
def reuse(*, actor: User, version: SpecVersion, **settings: Any) -> Purchase:
    """Start a purchase from an earlier one's spec and questions. `settings` are `start`'s."""
    access.require(actor, version.purchase)
    purchase = purchases.start(actor=actor, spec=version.document, **settings)
    purchase.questions = version.purchase.questions
    purchase.save()
    # The new team may have no role in the earlier purchase, so it goes unnamed.
    summary = "took the spec and questions of an earlier purchase"
    log(actor, purchase, "spec.reused", summary, hash=canonical.digest(version.document))
    return purchase


@transaction.atomic
def save_draft(
    *,
    actor: User,
    purchase: Purchase,
    spec: Spec,
    revision: int,
    removals: Sequence[Removal] | None = None,
) -> SpecDraft:
    """`revision` is that of the draft which the change was made to.

    `removals`, if given, replace those that the editor can put back.
    """
    begin(actor, purchase, Role.LEAD)
    draft = purchase.spec_draft
    kept = draft.removals if removals is None else list(removals[-REMOVALS_KEPT:])
    if (spec, kept) != (draft.document, draft.removals):
        require_revision(revision, draft.revision, "The draft")
        draft.content, draft.removed = spec.to_json(), [item.to_json() for item in kept]
        draft.revision += 1
        draft.saved_by, draft.saved_at = actor, timezone.now()
        draft.save()
    return draft


@transaction.atomic
def publish(
    *,
    actor: User,
    purchase: Purchase,
    revision: int,
    reason: str = "",
    wording_only: bool = False,
    questions: Collection[str] = (),
) -> SpecVersion:
    """Freeze the draft as the next version.

    It adds what the purchase's questions lack for it, even once they are fixed.
    After the first, a version is an amendment unless it is `wording_only`. `questions` are those
    whose answers it puts in doubt, beyond the ones that its changed requirements imply.
    """
    begin(actor, purchase, Role.LEAD)
    require_revision(revision, purchase.spec_draft.revision, "The draft")
    spec, previous = purchase.spec_draft.document, purchase.spec
    if gaps := spec.gaps():
        raise DomainError(" ".join(gaps))
    SpecDraft.objects.filter(purchase=purchase).update(removed=[])
    number = previous.number + 1 if previous else 1
    amendment = None
    if previous:
        if spec == previous.document:
            raise DomainError(f"The draft is the same as version {previous.number}.")
        reason = require_reason(reason)
        amendment = _amendment(actor, purchase, previous, reason, wording_only, questions)
    banks.store_questions(actor, purchase, spec_draft.next_bank(purchase))
    kind = ", a correction of wording" if previous and wording_only else ""
    log(
        actor,
        purchase,
        "spec.published",
        f"published version {number} of the spec{kind}",
        number=number,
        hash=canonical.digest(spec),
        reason=reason,
    )
    version = SpecVersion.objects.create(
        purchase=purchase,
        number=number,
        content=spec.to_json(),
        reason=reason,
        amendment=amendment,
        published_by=actor,
    )
    notices.amended(version)
    return version


def _amendment(
    actor: User,
    purchase: Purchase,
    previous: SpecVersion,
    reason: str,
    wording_only: bool,
    questions: Collection[str],
) -> Amendment | None:
    if unknown := set(questions) - {question.key for question in purchase.bank.questions}:
        raise DomainError.at("questions", f"There is no question “{min(unknown)}”.")
    reach = spec_draft.impact(purchase, questions)
    if wording_only:
        if reach.is_substantial:
            raise DomainError.at("wording_only", f"This is more than wording: {reach.summary}.")
        return None
    return amend(
        actor,
        purchase,
        stage=Stage.SPEC,
        summary=f"Spec version {previous.number + 1}: {reach.summary}",
        reason=reason,
        requirements=reach.requirements,
        questions=reach.questions,
        gates=reach.gates,
        criteria=reach.criteria,
    )
