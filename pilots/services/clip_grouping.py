"""Correcting which clips are the views of one take, and which are previews."""

from dataclasses import replace

from django.db import transaction

import inspection
from core.errors import DomainError
from core.models import User
from inspection.profile import is_clip_grouping
from pilots.models import Delivery
from pilots.services import plans
from pilots.services.transactions import begin
from procurement.models import Role


@transaction.atomic
def regroup(
    *,
    actor: User,
    delivery: Delivery,
    revision: int,
    reason: str,
    grouping: str,
    previews: list[str] | None,
) -> Delivery:
    """It changes the hours, so it is an amendment of the plan's profile."""
    begin(actor, delivery, Role.LEAD)
    if not is_clip_grouping(grouping):
        raise DomainError.at("grouping", "A pattern needs {episode} and {view}, each once.")
    old = inspection.Profile.from_json(delivery.profile)
    profile = replace(old, clip_grouping=grouping, clip_previews=previews)
    if delivery.is_stale:
        raise DomainError("The spec has changed. Bring the plan up to date first.")
    return plans.amend(
        actor=actor,
        delivery=delivery,
        revision=revision,
        reason=reason,
        plan=delivery.plan,
        profile=profile,
    )
