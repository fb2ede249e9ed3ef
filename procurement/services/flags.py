"""Confirming and dismissing red flags."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from core.revisions import is_repeat
from procurement.models import FlagDecision, Offer, Role
from procurement.rules.flags import FlagState
from procurement.selectors import red_flags
from procurement.services.transactions import begin, log, require_reason


@transaction.atomic
def decide(
    *, actor: User, offer: Offer, flag: str, confirmed: bool, reason: str, revision: int = 0
) -> FlagDecision:
    """A lead may also confirm a flag that no answer suggests.

    `revision` is that of the decision being replaced, or 0 for the first.
    """
    begin(actor, offer.purchase, Role.LEAD)
    offer.refresh_from_db()
    if not offer.is_received:
        raise DomainError(f"There is no open offer from {offer} to judge.")
    line = next((line for line in red_flags.flag_lines(offer) if line.flag.key == flag), None)
    if line is None:
        raise DomainError.at("flag", f"There is no red flag “{flag}”.")
    earlier = line.decision
    same = bool(earlier and (earlier.confirmed, earlier.reason) == (confirmed, reason.strip()))
    if is_repeat(revision, earlier.revision if earlier else 0, "The red flag", unchanged=same):
        assert earlier
        return earlier
    if not confirmed and line.state == FlagState.NOT_RAISED:
        raise DomainError.at(
            "confirmed", "This flag is not raised, so there is nothing to dismiss."
        )
    reason = require_reason(reason)
    decision, _ = FlagDecision.objects.update_or_create(
        offer=offer,
        flag=flag,
        defaults={
            "confirmed": confirmed,
            "reason": reason,
            "grounds": line.grounds,
            "revision": revision + 1,
            "decided_by": actor,
            "decided_at": timezone.now(),
        },
    )
    verb = "confirmed" if confirmed else "dismissed"
    summary = f"{verb} the red flag “{line.flag.title}” for {offer}"
    log(actor, offer.purchase, f"flag.{verb}", summary, offer=offer.pk, flag=flag, reason=reason)
    return decision
