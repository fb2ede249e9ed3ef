"""Ruling on many episodes at once."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from core.errors import DomainError, StaleEdit
from core.models import User
from pilots.access import HANDLERS
from pilots.models import Delivery, Episode, Ruling
from pilots.selectors.rulings import MOST_AT_ONCE, effect
from pilots.services import results, rulings
from pilots.services.transactions import begin, log
from procurement.services.transactions import require_reason
from sheets.words import count, some

TOO_MANY = f"You can rule on up to {MOST_AT_ONCE:,} episodes at once. Select fewer."


@transaction.atomic
def overrule_many(
    *,
    actor: User,
    delivery: Delivery,
    episodes: Mapping[int, str | None],
    usable: bool,
    reason: str,
) -> list[Ruling]:
    """Rule on all or none. Those that already have the outcome get no ruling, so a repeat is safe.

    `episodes` maps each key to the version that was read, or to None to rule on it as it is.
    """
    begin(actor, delivery, *HANDLERS)
    reason = require_reason(reason)
    if not episodes:
        raise DomainError("Select at least one episode.")
    if len(episodes) > MOST_AT_ONCE:
        raise DomainError(TOO_MANY)
    found = effect(actor, delivery, delivery.episodes.filter(pk__in=episodes), usable)
    if unknown := [str(key) for key in episodes if key not in found.versions]:
        raise DomainError(f"{delivery} has no episode with the id {some(unknown)}.")
    for why, refused in found.refused.items():
        raise DomainError(f"No ruling was saved, because of {_named(refused)}. {why}")
    if not found.changed:
        return []
    if stale := [e for e in found.changed if episodes[e.pk] not in (None, found.versions[e.pk])]:
        raise StaleEdit(f"No ruling was saved, because {_named(stale)} changed in the meantime.")
    made = rulings.record(actor, found.changed, usable, reason)
    results.recompute(delivery)
    status = Episode.Status.USABLE if usable else Episode.Status.REJECTED
    summary = f"ruled {count(len(made), 'episode')} of {delivery.in_words} {status}"
    keys = [each.pk for each in found.changed]
    log(actor, delivery, "episodes.overruled", summary, episodes=keys, usable=usable, reason=reason)
    return made


def _named(episodes: Sequence[Episode]) -> str:
    return f"episode{'s' * (len(episodes) > 1)} {some([each.name for each in episodes])}"
