"""How good the review itself is: agreement between reviewers, and their accuracy on gold."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, QuerySet

from core.documents import Document
from core.models import User
from pilots.models import CalibrationRound, Delivery, ReviewItem, ReviewVerdict
from pilots.rules import agreement
from pilots.rules.agreement import Accuracy, Agreement
from pilots.rules.review_plan import MOST_CLASSES, ReviewAnswer
from pilots.rules.tables import folded
from pilots.selectors import review_queue
from procurement import access

Kind, State = ReviewItem.Kind, ReviewItem.State
#: A class with fewer compared episodes is shown, and judged only as part of the whole.
FEWEST_JUDGED = 10


class ClassAgreement(Document):
    #: Blank for all classes together.
    name: str
    usable: Agreement | None
    label: Agreement | None
    #: "below" the target, "meets" it, "clears" it beyond doubt, or "few" episodes to tell.
    standing: str


@dataclass(frozen=True)
class Reviewer:
    person: User
    verdicts: int
    gold: Accuracy


def by_class(delivery: Delivery) -> list[ClassAgreement]:
    """The whole first, then the largest classes. Only settled items count, so nothing leaks."""
    items = review_queue.sample(delivery).filter(state=State.SETTLED, passes__gt=1)
    return _agreement(delivery, items)


def of_round(delivery: Delivery, calibration: CalibrationRound) -> ClassAgreement | None:
    rows = _agreement(delivery, calibration.items.filter(state=State.SETTLED))
    return rows[0] if rows else None


def reviewers(delivery: Delivery) -> list[Reviewer]:
    right: dict[int, list[bool]] = defaultdict(list)
    verdicts = ReviewVerdict.objects.filter(item__delivery=delivery)
    for verdict in verdicts.filter(item__kind=Kind.GOLD).select_related("item"):
        # A gold item is asked the spec's questions so as not to stand out, and knows no answers.
        given, known = map(agreement.substance, (verdict.answer, verdict.item.answer))
        right[verdict.made_by_id].append(given == known)
    counts = dict(verdicts.order_by().values_list("made_by").annotate(Count("pk")))
    people = User.objects.filter(pk__in=counts).order_by("name", "pk")
    return [
        Reviewer(each, counts[each.pk], Accuracy.from_answers(right[each.pk])) for each in people
    ]


def reviewers_for(user: User, delivery: Delivery) -> list[Reviewer]:
    """While the review runs only a lead sees them: a score that moved would mark a gold item."""
    running = delivery.is_open and review_queue.sample(delivery).filter(state=State.OPEN).exists()
    return [] if running and not access.is_lead(user, delivery.purchase) else reviewers(delivery)


def adjudicator(people: Iterable[Reviewer]) -> Reviewer | None:
    tested = [each for each in people if each.gold.total]
    return max(tested, key=lambda each: each.gold.weight, default=None)


def suggestion(item: ReviewItem, delivery: Delivery) -> ReviewAnswer | None:
    weights = {each.person.pk: each.gold.weight for each in reviewers(delivery)}
    votes = [(verdict.answer, weights[verdict.made_by_id]) for verdict in item.verdicts.all()]
    return agreement.weighted_vote(votes)


def _agreement(delivery: Delivery, items: QuerySet[ReviewItem]) -> list[ClassAgreement]:
    verdicts = ReviewVerdict.objects.filter(item__in=items).order_by("made_by")
    passes: dict[int, list[dict[str, Any]]] = defaultdict(list)
    classes: dict[str, set[int]] = defaultdict(set)
    for pk, name, answered in verdicts.values_list("item", "item__class_name", "answered"):
        passes[pk].append(answered)
        classes[folded(name) or "no class"].add(pk)
    target = delivery.plan.review.agreement_target
    largest = sorted(classes, key=lambda name: (-len(classes[name]), name))[:MOST_CLASSES]
    groups = [("", set(passes)), *((name, classes[name]) for name in largest)]
    rows = [_row(name, [passes[pk] for pk in keys], target) for name, keys in groups]
    return [row for row in rows if row.usable or row.label]


def _row(name: str, episodes: list[list[dict[str, Any]]], target: Decimal) -> ClassAgreement:
    usable = agreement.between_reviewers(
        [a["usable"] for a in e if a["usable"] is not None] for e in episodes
    )
    label = agreement.between_reviewers(
        [folded(a["label"]) for a in e if a["label"]] for e in episodes
    )
    judged = [a for a in (usable, label) if a and (not name or a.episodes >= FEWEST_JUDGED)]
    if not judged:
        standing = "few"
    elif all(each.clears(target) for each in judged):
        standing = "clears"
    else:
        standing = "meets" if all(each.meets(target) for each in judged) else "below"
    return ClassAgreement(name=name, usable=usable, label=label, standing=standing)
