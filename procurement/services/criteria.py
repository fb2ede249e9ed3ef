"""The criteria lock. `scorecards` calls this, in the transaction that freezes its rubric."""

from collections.abc import Collection, Sequence

from django.db import transaction

from core import canonical
from core.errors import DomainError
from core.models import User
from procurement.models import Criteria, Purchase, Role, Stage
from procurement.rules import gates
from procurement.services.transactions import amend, begin, log


@transaction.atomic
def lock(
    *,
    actor: User,
    purchase: Purchase,
    required_gates: Collection[int],
    rubric_hash: str,
    reason: str = "",
    rubric_changes: Sequence[str] = (),
    stale_criteria: Sequence[str] = (),
) -> Criteria:
    """A second lock is an amendment, and needs a reason."""
    begin(actor, purchase, Role.LEAD, stage=Stage.CRITERIA)
    if not purchase.spec:
        raise DomainError("Publish the spec before you lock the criteria.")
    if not set(required_gates) <= set(gates.NUMBERS):
        raise DomainError.at("required_gates", "The gates are numbered from 1 to 10.")
    if purchase.has_stage(Stage.SCORING) and not rubric_hash:
        raise DomainError("This approach scores its offers, so it needs a rubric.")
    previous = purchase.criteria
    criteria = Criteria(
        purchase=purchase,
        number=previous.number + 1 if previous else 1,
        required_gates=sorted(set(required_gates)),
        rubric_hash=rubric_hash,
        locked_by=actor,
    )
    if previous:
        changes = [
            f"gate {gate} is now {level}"
            for gate, level in criteria.gate_levels.items()
            if level != previous.gate_levels[gate]
        ]
        if rubric_hash != previous.rubric_hash:
            changes += rubric_changes or ["the rubric changed"]
        if not changes:
            raise DomainError("These criteria are already locked.")
        summary = f"Criteria version {criteria.number}: {'; '.join(changes)}"
        amend(
            actor,
            purchase,
            stage=Stage.CRITERIA,
            summary=summary,
            reason=reason,
            criteria=stale_criteria,
        )
    criteria.save()
    log(
        actor,
        purchase,
        "criteria.locked",
        f"locked version {criteria.number} of the criteria",
        required_gates=criteria.required_gates,
        rubric_hash=rubric_hash,
        questions_hash=canonical.digest(purchase.questions),
    )
    return criteria
