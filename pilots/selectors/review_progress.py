"""Where a review stands. It tells nothing of any verdict."""

from collections.abc import Iterable

from django.db.models import Count, Q
from django.urls import reverse

from core.documents import Document
from core.models import User
from pilots.access import HANDLERS
from pilots.models import Delivery, ReviewItem
from pilots.rules.evidence import Reviewed
from pilots.rules.routing import CAUSES
from pilots.selectors import review_queue
from procurement.models import Purchase
from procurement.progress.steps import Step

Kind, State = ReviewItem.Kind, ReviewItem.State

TO_DO = {"to_draw": "Draw the sample for review of", "reviewing": "Review the sample of"}


class ReviewProgress(Document):
    #: As it stood when the metrics were last worked out.
    result: Reviewed | None
    #: Whether a draw would add to the sample.
    may_draw: bool
    items: int
    settled: int
    disputed: int
    labels: int
    #: Episodes, by why they were routed.
    routed: dict[str, int]
    #: Waiting for the person who asks.
    yours: int
    yours_to_calibrate: int
    #: The most people that an open item needs.
    passes: int
    #: With which the draws can be repeated. Secret until the delivery is closed.
    seed: str | None


def progress_for(user: User, delivery: Delivery) -> ReviewProgress:
    sample, result = review_queue.sample(delivery).order_by(), delivery.inputs.review
    counts = sample.aggregate(
        items=Count("pk"),
        settled=Count("pk", filter=Q(state=State.SETTLED)),
        disputed=Count("pk", filter=Q(state=State.DISPUTED)),
        labels=Count("pk", filter=Q(asks_label=True)),
    )
    causes = sample.exclude(cause="").values_list("cause").annotate(Count("pk"))
    passes = sample.filter(state=State.OPEN).values_list("passes", flat=True).distinct()
    reviews = user in review_queue.reviewers(delivery.purchase) and delivery.is_open
    return ReviewProgress(
        result=result,
        may_draw=delivery.is_open and not delivery.is_inspecting and _is_short(delivery, result),
        routed={CAUSES[cause]: count for cause, count in sorted(causes)},
        yours=review_queue.waiting(user, delivery).count() * reviews,
        yours_to_calibrate=review_queue.waiting(user, delivery, Kind.CALIBRATION).count() * reviews,
        passes=max(passes, default=0),
        seed=None if delivery.is_open else delivery.seed,
        **counts,
    )


def steps(purchase: Purchase, deliveries: Iterable[Delivery]) -> list[Step]:
    """For the home page of everybody who can review. It makes no query."""
    people = list(dict.fromkeys(each for role in HANDLERS for each in purchase.holders(role)))
    return [
        Step(f"{TO_DO[result.stage]} {each.in_words}", reverse("review", args=[each.pk]), people)
        for each in deliveries
        if each.is_open and not each.is_inspecting
        if (result := each.inputs.review) and result.stage in TO_DO
        # Nobody need be asked to draw from what has already failed.
        if result.stage == "reviewing" or each.verdict != Delivery.Verdict.FAIL
    ]


def _is_short(delivery: Delivery, result: Reviewed | None) -> bool:
    return delivery.has_labels_to_draw or bool(result and result.stage == "to_draw")
