"""Putting a person's verdict in the place of the checks' or the reviewers'."""

from collections.abc import Sequence

from core.models import User
from pilots.models import Episode, Ruling
from pilots.services import copies, review_verdicts
from pilots.services.measuring import in_parts


def record(actor: User, episodes: Sequence[Episode], usable: bool, reason: str) -> list[Ruling]:
    """Under the purchase's lock, on episodes that were read under it. The caller recomputes."""
    status = Episode.Status.USABLE if usable else Episode.Status.REJECTED
    rulings = Ruling.objects.bulk_create(
        Ruling(episode=each, usable=usable, reason=reason, made_by=actor) for each in episodes
    )
    for episode in episodes:
        if episode.checked == Episode.Status.REPEAT:
            copies.clear(episode)
        if usable and episode.rejected_in_review:
            review_verdicts.reverse_rejection(actor, episode, reason)
    for part in in_parts([each.pk for each in episodes if each.status != status]):
        Episode.objects.filter(pk__in=part).update(ruled=status)
    return rulings
