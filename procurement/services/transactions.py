"""The first and the last step of every service that changes a purchase."""

from collections.abc import Sequence

from core.errors import DomainError
from core.models import Entry, User
from core.revisions import require_revision as require_revision
from core.services import audit
from procurement import access
from procurement.models import Amendment, Membership, Purchase, Role, Stage


def begin(
    actor: User,
    purchase: Purchase,
    *needed: Role,
    stage: Stage | None = None,
    after_decision: bool = False,
) -> None:
    """Lock the purchase, read it again, authorise, and check that it can still change.

    All changes to a purchase take this one lock, so what a service reads next stays true until it
    commits. Rows that were loaded before the call need `refresh_from_db()`.
    """
    lock(purchase)
    access.require_now(actor, purchase, *needed)
    require_open(purchase, after_decision=after_decision)
    if stage and not purchase.has_stage(stage):
        raise DomainError(f"This purchase's approach skips the {stage.label.lower()} stage.")


def begin_draft(actor: User, purchase: Purchase, *needed: Role) -> None:
    """As `begin`, for frequent saves that only the actor sees. It reads nothing again."""
    audit.hold(purchase.chain_id)
    mine = Membership.objects.filter(purchase=purchase, person=actor, person__is_active=True)
    if not mine.filter(role__in=needed, purchase__state=Purchase.State.OPEN).exists():
        # It names the cause.
        begin(actor, purchase, *needed)


def lock(purchase: Purchase) -> None:
    """The lock alone, for an actor who holds no role: a vendor, a job or an administrator."""
    audit.lock(purchase.chain_id)
    purchase.refresh_from_db()


def require_open(purchase: Purchase, *, after_decision: bool = False) -> None:
    if purchase.state == Purchase.State.CANCELLED:
        raise DomainError("This purchase was cancelled, so it can no longer change.")
    if purchase.state == Purchase.State.DECIDED and not after_decision:
        raise DomainError("The decision is signed, so this can no longer change.")


def require_reason(reason: str, field: str = "reason") -> str:
    if not reason.strip():
        raise DomainError.at(field, "Give the reason. It is printed on the record.")
    return reason.strip()


def log(actor: audit.Actor, purchase: Purchase, action: str, summary: str, **data: object) -> Entry:
    return audit.append(
        actor=actor, chain_id=purchase.chain_id, action=action, summary=summary, data=data
    )


def amend(
    actor: User,
    purchase: Purchase,
    *,
    stage: Stage,
    summary: str,
    reason: str,
    requirements: Sequence[str] = (),
    questions: Sequence[str] = (),
    gates: Sequence[int] = (),
    criteria: Sequence[str] = (),
) -> Amendment:
    """Record a change of substance, with what it makes stale."""
    affected = {
        "requirements": list(requirements),
        "questions": list(questions),
        "gates": list(gates),
        "criteria": list(criteria),
    }
    reason = require_reason(reason)
    log(
        actor,
        purchase,
        "amendment.made",
        f"made an amendment: {summary}",
        reason=reason,
        **affected,
    )
    return Amendment.objects.create(
        purchase=purchase, stage=stage, summary=summary, reason=reason, made_by=actor, **affected
    )
