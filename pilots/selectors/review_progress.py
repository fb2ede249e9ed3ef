"""Where a review stands. It tells nothing of any verdict."""

from collections.abc import Iterable, Iterator

from django.db.models import Count, Exists, Q
from django.urls import reverse

from core.documents import Document
from core.models import User
from pilots.access import HANDLERS
from pilots.models import Delivery, ReviewItem
from pilots.rules.evidence import Reviewed
from pilots.rules.routing import CAUSES
from pilots.selectors import review_queue
from pilots.selectors.step_names import step_name
from procurement.models import Purchase, Role
from procurement.progress.steps import Step

Kind, State = ReviewItem.Kind, ReviewItem.State

PREFETCH = ("offers__deliveries__calibration_rounds",)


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
    """For the home page. Only a delivery whose review may be under way costs a query."""
    people = list(dict.fromkeys(each for role in HANDLERS for each in purchase.holders(role)))
    found = []
    for each in deliveries:
        if each.is_open and not each.is_inspecting and (result := each.inputs.review):
            # Nobody need be asked to draw from what has already failed.
            if result.stage == "to_draw" and each.verdict != Delivery.Verdict.FAIL:
                url = reverse("review", args=[each.pk])
                found.append(Step(f"Draw the sample for review of {step_name(each)}", url, people))
            if _may_have_open_items(each, result):
                found += _queue_steps(purchase, each, people)
    return found


def _may_have_open_items(delivery: Delivery, result: Reviewed) -> bool:
    """The stage speaks only of whether episodes are usable, and not of their labels."""
    if any(not each.closed_at for each in delivery.calibration_rounds.all()):
        return True
    return result.stage != "finished" or bool(delivery.plan.label_share and not result.labels)


def _queue_steps(purchase: Purchase, delivery: Delivery, people: list[User]) -> Iterator[Step]:
    sample, name = review_queue.sample(delivery), step_name(delivery)
    queues = {"open": sample.filter(state=State.OPEN), "split": sample.filter(state=State.DISPUTED)}
    for person in people:
        for kind in (Kind.CALIBRATION, Kind.SAMPLE):
            queues[f"{kind}_{person.pk}"] = review_queue.waiting(person, delivery, kind)
    # One query answers for every queue.
    tests = {key: Exists(items) for key, items in queues.items()}
    has: dict[str, object] = dict(Delivery.objects.values(**tests).get(pk=delivery.pk))
    calibrating = [each for each in people if has[f"{Kind.CALIBRATION}_{each.pk}"]]
    reviewing = [each for each in people if has[f"{Kind.SAMPLE}_{each.pk}"]]
    ruling = [p for p in people if has["split"] and review_queue.disputes(p, delivery).exists()]
    stuck = purchase.holders(Role.LEAD) if has["open"] and not reviewing else []
    for text, holders in (
        (f"Label the calibration episodes of {name}", calibrating),
        (f"Review the sample of {name}", reviewing),
        (f"Rule on the disputed episodes of {name}", ruling),
        (f"Add a reviewer to finish the review of {name}", stuck),
    ):
        if holders:
            yield Step(text, reverse("review", args=[delivery.pk]), holders)


def _is_short(delivery: Delivery, result: Reviewed | None) -> bool:
    return delivery.has_labels_to_draw or bool(result and result.stage == "to_draw")
