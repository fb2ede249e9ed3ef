"""The criteria lock. `scorecards` calls this, in the transaction that freezes its rubric."""

from collections.abc import Collection, Sequence

from django.db import transaction

from core import canonical
from core.errors import DomainError
from core.models import User
from procurement.models import Criteria, Purchase, Role, Stage
from procurement.rules import gates
from procurement.services.transactions import amend, begin, log, require_reason


@transaction.atomic
def lock(
    *,
    actor: User,
    purchase: Purchase,
    required_gates: Collection[int],
    rubric_hash: str,
    reason: str = "",
    wording_only: bool = False,
    rubric_changes: Sequence[str] = (),
    stale_criteria: Sequence[str] = (),
) -> Criteria:
    """A second lock needs a reason, and is an amendment unless it is `wording_only`."""
    begin(actor, purchase, Role.LEAD, stage=Stage.CRITERIA)
    if not purchase.spec:
        raise DomainError("Publish the spec before you lock the criteria.")
    if purchase.has_stage(Stage.SCORING) and not rubric_hash:
        raise DomainError("This approach scores its offers, so it needs a rubric.")
    previous = purchase.criteria
    criteria = Criteria(
        purchase=purchase,
        number=previous.number + 1 if previous else 1,
        required_gates=checked_gates(required_gates),
        rubric_hash=rubric_hash,
        locked_by=actor,
    )
    if previous:
        changes = gate_changes(previous, criteria.required_gates)
        if wording_only and changes:
            raise DomainError.at("wording_only", f"This is more than wording: {changes[0]}.")
        if rubric_hash != previous.rubric_hash:
            changes += rubric_changes or ["the rubric changed"]
        if not changes:
            raise DomainError("These criteria are already locked.")
        reason = require_reason(reason)
        if not wording_only:
            amend(
                actor,
                purchase,
                stage=Stage.CRITERIA,
                summary=f"Criteria version {criteria.number}: {'; '.join(changes)}",
                reason=reason,
                criteria=stale_criteria,
            )
    kind = ", a correction of wording" if previous and wording_only else ""
    criteria.save()
    log(
        actor,
        purchase,
        "criteria.locked",
        f"locked version {criteria.number} of the criteria{kind}",
        reason=reason,
        required_gates=criteria.required_gates,
        rubric_hash=rubric_hash,
        questions_hash=canonical.digest(purchase.questions),
    )
    return criteria


def checked_gates(numbers: Collection[int]) -> list[int]:
    if not set(numbers) <= set(gates.NUMBERS):
        raise DomainError.at("required_gates", "The gates are numbered from 1 to 10.")
    return sorted(set(numbers))


def gate_changes(previous: Criteria, required_gates: Collection[int]) -> list[str]:
    changed = sorted(set(previous.required_gates) ^ set(required_gates))
    return [
        f"gate {n} is now {'required' if n in required_gates else 'preferred'}" for n in changed
    ]
