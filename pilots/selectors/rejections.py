"""The episodes that do not count, as their vendor may see them. Nothing here names a person."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Case, Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Value, When

from core.documents import UNSTORABLE
from inspection.checks.registry import left_unchecked
from pilots.models import Appeal, CopyPair, Delivery, Episode, Ruling
from pilots.models.appeals import AppealState
from pilots.rules.appeals import REPEAT
from pilots.rules.figures import without_backticks
from pilots.rules.tally import CAUSES, UNVERIFIED
from pilots.selectors import copies

Status = Episode.Status
FILTERS = ("cause", "appeal", "name")
NOT_APPEALED = "none"
LABELS = CAUSES | {REPEAT: "Repeat", UNVERIFIED: "Not checked", "": "No cause given"}
UNREAD = ("reading__entry", "reading__rows", "reading__video")
CAUSE = Case(
    When(status=Status.REPEAT, then=Value(REPEAT)),
    When(status=Status.UNVERIFIED, cause="", then=Value(UNVERIFIED)),
    default=F("cause"),
    output_field=Episode._meta.get_field("failed"),
)


class Explanation(NamedTuple):
    cause: str
    reason: str


class Explainer:
    """Says why an episode of one delivery does not count. Load the episode's `reading` with it."""

    def __init__(self, delivery: Delivery) -> None:
        rulings = Ruling.objects.filter(episode__delivery=delivery, usable=False)
        self._ruled = dict(rulings.values_list("episode", "reason"))
        self._must_run = delivery.plan.must_run

    def explain(self, episode: Episode) -> Explanation:
        findings = episode.reading.findings if hasattr(episode, "reading") else {}
        if episode.status == Status.REPEAT:
            if (copied := findings.get(copies.CHECK)) and copied["outcome"] == "warn":
                return Explanation(LABELS[REPEAT], copied["reason"])
            return Explanation(LABELS[REPEAT], "It was delivered before.")
        if episode.status == Status.RETURNED:
            return Explanation("Returned", "Its batch failed a processing check.")
        if episode.outcome == Status.UNVERIFIED:
            ran = [(name, findings[name]) for name in self._must_run if name in findings]
            reasons = [f["reason"] for name, f in ran if left_unchecked(name, f["outcome"])]
            return Explanation(
                LABELS[UNVERIFIED], without_backticks(" ".join(dict.fromkeys(reasons)))
            )
        if episode.cause == "review":
            return Explanation(episode.cause_label, episode.rejected_in_review)
        failed = findings.get(episode.cause)
        reasons = [without_backticks(failed["reason"])] if failed else []
        # A failed check stays the cause when a person rejects the episode too.
        if episode.ruled == Status.REJECTED:
            reasons.append(self._ruled.get(episode.pk, ""))
        return Explanation(episode.cause_label, " ".join(reasons))


@dataclass(frozen=True)
class RejectedEpisode:
    episode: Episode
    cause: str
    reason: str
    #: The latest.
    appeal: Appeal | None
    #: Whatever the appeal period says.
    is_appealable: bool

    @property
    def key(self) -> str:
        return key_of(self.episode.batch.number, self.episode.index)


def key_of(batch: int, index: int) -> str:
    """Names an episode in a vendor's form. Its id would tell how much other vendors have sent."""
    return f"{batch}-{index}"


def in_running_review(delivery: Delivery) -> Q:
    """The episodes whose rejection stays with the team until the whole sample is reviewed."""
    return Q(cause="review") if delivery.is_in_review else Q(pk__in=[])


def lost(delivery: Delivery) -> QuerySet[Episode]:
    """Without a returned batch, which is rejected whole, and what is still being inspected."""
    found = delivery.episodes.kept().exclude(status=Status.USABLE, cause="")
    found = found.exclude(in_running_review(delivery))
    return found.exclude(status=Status.UNVERIFIED, cause="") if delivery.is_inspecting else found


def shown(delivery: Delivery) -> QuerySet[Episode]:
    """An episode that was appealed stays in the list, with the outcome."""
    appealed = delivery.appeals.values("episode")
    return delivery.episodes.filter(Q(pk__in=lost(delivery).values("pk")) | Q(pk__in=appealed))


def appealable(delivery: Delivery) -> QuerySet[Episode]:
    """An episode is appealed once, unless the appeal was upheld and it was then rejected anew."""
    standing = Appeal.objects.filter(episode=OuterRef("pk")).exclude(
        ruling__upheld=True, ruling__adjustment=None
    )
    return lost(delivery).filter(~Exists(standing)).exclude(is_exact_repeat())


def is_exact_repeat() -> Q:
    altered = CopyPair.objects.filter(episode=OuterRef("pk")).exclude(found__kind="exact")
    return Q(~Exists(altered), checked=Status.REPEAT)


def chosen(query: Mapping[str, object]) -> dict[str, str]:
    return {name: UNSTORABLE.sub("", str(query[name])) for name in FILTERS if query.get(name)}


def filtered(delivery: Delivery, filters: Mapping[str, str]) -> QuerySet[Episode]:
    found = shown(delivery)
    if cause := filters.get("cause"):
        found = lost(delivery).alias(group=CAUSE).filter(group=cause)
    if name := filters.get("name"):
        found = found.filter(name__icontains=name)
    if (state := filters.get("appeal")) == NOT_APPEALED:
        return found.exclude(pk__in=delivery.appeals.values("episode"))
    if state:
        return found.filter(pk__in=delivery.appeals.in_state(state).values("episode"))
    return found


def filter_choices(delivery: Delivery) -> dict[str, list[tuple[str, str]]]:
    groups = lost(delivery).annotate(group=CAUSE).values_list("group").annotate(number=Count("pk"))
    return {
        "cause": [
            (cause, f"{LABELS.get(cause, cause)} ({number:,})")
            for cause, number in groups.order_by("-number", "group")[:100]
            if cause
        ],
        "appeal": [(NOT_APPEALED, "Not appealed"), *((s.value, s.label) for s in AppealState)],
    }


def with_details(episodes: QuerySet[Episode]) -> QuerySet[Episode]:
    """With what `rows` reads."""
    appeals = Prefetch("appeals", Appeal.objects.with_state().select_related("ruling"))
    return episodes.select_related("batch", "reading").defer(*UNREAD).prefetch_related(appeals)


def rows(delivery: Delivery, episodes: Iterable[Episode]) -> list[RejectedEpisode]:
    """For one page of `shown` episodes."""
    page, explainer = list(episodes), Explainer(delivery)
    keys = [each.pk for each in page]
    still_lost = set(lost(delivery).filter(pk__in=keys).values_list("pk", flat=True))
    may_appeal = set(appealable(delivery).filter(pk__in=keys).values_list("pk", flat=True))
    found = []
    for episode in page:
        appeal = max(episode.appeals.all(), key=lambda each: each.pk, default=None)
        if appeal and episode.pk not in still_lost:
            cause, reason = appeal.cause, appeal.finding
        else:
            cause, reason = explainer.explain(episode)
        is_appealable = episode.pk in may_appeal
        found.append(RejectedEpisode(episode, cause or LABELS[""], reason, appeal, is_appealable))
    return found


def pair_shown(episode: Episode) -> CopyPair | None:
    """Only where the original is the same vendor's, in the same purchase."""
    pair = copies.pair_of(episode)
    return pair if pair and pair.original.delivery.offer_id == episode.delivery.offer_id else None


def is_original_of_one_shown(episode: Episode) -> bool:
    pairs = CopyPair.objects.filter(original=episode)
    shared = episode.delivery.offer.deliveries.filter(
        shared=True, pk__in=pairs.values("episode__delivery")
    )
    return any(pairs.filter(episode__in=shown(each)).exists() for each in shared)
