"""What a ruling would do to each of some episodes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from core import canonical
from core.models import User
from pilots.models import CopyPair, Delivery, Episode, Ruling
from procurement import access

Status = Episode.Status
#: Each is a row of the record, and all are written under the purchase's lock.
MOST_AT_ONCE = 5_000
EXACT_REPEAT = "Exact repeats never count. Rule on the first copy."
RETURNED = "Episodes of a returned batch never count."
FOR_A_LEAD = "Only a lead can reverse a rejection by reviewers."


@dataclass
class Effect:
    """Each episode is in one of the three."""

    changed: list[Episode] = field(default_factory=list)
    unchanged: list[Episode] = field(default_factory=list)
    #: By why they cannot be ruled on.
    refused: dict[str, list[Episode]] = field(default_factory=dict)
    #: Of all three, by the episode's key.
    versions: dict[int, str] = field(default_factory=dict)

    @property
    def hours(self) -> Decimal:
        return sum((each.seconds for each in self.changed), Decimal(0)) / 3600

    @property
    def version(self) -> str:
        """Of the whole selection."""
        return canonical.hash_text(repr(sorted(self.versions.items())))


def effect(user: User, delivery: Delivery, episodes: QuerySet[Episode], usable: bool) -> Effect:
    status = Status.USABLE if usable else Status.REJECTED
    is_lead = access.is_lead(user, delivery.purchase)
    altered = CopyPair.objects.filter(episode=OuterRef("pk")).exclude(found__kind="exact")
    latest = Ruling.objects.filter(episode=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    found = Effect()
    for episode in episodes.annotate(is_altered=Exists(altered), latest=Subquery(latest)):
        found.versions[episode.pk] = _version(episode, episode.latest)
        if episode.checked == Status.REPEAT and not episode.is_altered:
            found.refused.setdefault(EXACT_REPEAT, []).append(episode)
        elif episode.checked == Status.RETURNED:
            found.refused.setdefault(RETURNED, []).append(episode)
        elif episode.status == episode.outcome == status:
            found.unchanged.append(episode)
        elif usable and episode.rejected_in_review and not is_lead:
            found.refused.setdefault(FOR_A_LEAD, []).append(episode)
        else:
            found.changed.append(episode)
    return found


def versions(episodes: Iterable[Episode]) -> Mapping[int, str]:
    """For one page. An episode's version changes with its outcome, its cause and each ruling."""
    page = list(episodes)
    latest = dict(Ruling.objects.filter(episode__in=page).values_list("episode", "pk"))
    return {each.pk: _version(each, latest.get(each.pk)) for each in page}


def _version(episode: Episode, latest_ruling: int | None) -> str:
    return canonical.hash_text(f"{episode.outcome} {episode.cause} {latest_ruling}")[:12]
