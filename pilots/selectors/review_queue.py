"""What a person is given to review, and what they may see of the others' verdicts."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from core.models import User
from pilots.access import HANDLERS, may_handle
from pilots.models import Abstention, Delivery, ReviewItem, ReviewRubric, ReviewVerdict
from pilots.rules import sampling
from pilots.rules.plan import Plan
from pilots.rules.review_plan import NONE_OF_THESE
from procurement import access
from procurement.models import Purchase
from procurement.rules.spec import questions_of

Kind, State = ReviewItem.Kind, ReviewItem.State


def reviewers(purchase: Purchase) -> list[User]:
    people = User.objects.filter(
        is_active=True, pk__in=purchase.memberships.filter(role__in=HANDLERS).values("person")
    )
    return list(people.order_by("name", "pk"))


def sample(delivery: Delivery) -> QuerySet[ReviewItem]:
    return delivery.review_items.filter(kind=Kind.SAMPLE)


def settled(delivery: Delivery) -> QuerySet[ReviewItem]:
    """The only items of the sample whose labels and verdicts every member may read."""
    return with_verdicts(sample(delivery).filter(state=State.SETTLED))


def with_verdicts(items: QuerySet[ReviewItem]) -> QuerySet[ReviewItem]:
    found = items.select_related("episode__batch")
    return found.prefetch_related("verdicts__made_by", "adjudications__made_by")


def waiting(user: User, delivery: Delivery, kind: str = Kind.SAMPLE) -> QuerySet[ReviewItem]:
    found = delivery.review_items.filter(~_judged_by(user), kind=kind, state=State.OPEN)
    return found.exclude(set_by=user).filter(Q(asks_label=False) | ~_abstains(user, delivery))


def yet_to_calibrate(delivery: Delivery) -> list[User]:
    people = reviewers(delivery.purchase)
    return [each for each in people if waiting(each, delivery, Kind.CALIBRATION).exists()]


def given(user: User, delivery: Delivery) -> int:
    return ReviewVerdict.objects.filter(item__delivery=delivery, made_by=user).count()


def next_item(
    user: User, delivery: Delivery, skipped: int = 0, later: Sequence[str] = ()
) -> ReviewItem | None:
    """Each person enters the queue at a new seeded place each time.

    So people who work at once rarely meet, though nothing is claimed, and a reload changes nothing.
    `skipped` steps on from that place. The keys in `later` come last, in their order.
    """
    place = sampling.rank(delivery.seed, "queue", user.pk, given(user, delivery), 0)

    def pick(kind: str) -> ReviewItem | None:
        items = waiting(user, delivery, kind).select_related("episode__batch")
        fresh = items.exclude(key__in=later)
        if skipped and (count := fresh.count()):
            return fresh[(fresh.filter(key__lt=place[:32]).count() + skipped) % count]
        if found := fresh.filter(key__gte=place[:32]).first() or fresh.first():
            return found
        put_off = items.filter(key__in=later) if kind != Kind.GOLD else []
        return min(put_off, key=lambda item: later.index(item.key), default=None)

    if calibration := pick(Kind.CALIBRATION):
        return calibration
    item = pick(Kind.SAMPLE)
    gold_is_due = not skipped and int(place[32:], 16) < delivery.plan.review.gold_share * 16**32
    return (pick(Kind.GOLD) or item) if item and gold_is_due else item


def disputes(user: User, delivery: Delivery) -> QuerySet[ReviewItem]:
    """Those that this person may rule on: a lead their own too, if nobody else is left to."""
    disputed = sample(delivery).filter(state=State.DISPUTED)
    allowed = disputed.filter(~_judged_by(user))
    if access.is_lead(user, delivery.purchase):
        allowed |= disputed.filter(*map(_judged_by, reviewers(delivery.purchase)))
    return allowed


def labels_on_offer(item: ReviewItem, rubric: ReviewRubric) -> list[str]:
    return [*(rubric.classes or item.choices), NONE_OF_THESE] if item.asks_label else []


def questions_to_ask(item: ReviewItem, plan: Plan) -> list[str]:
    """The spec's questions go with the verdict on whether an episode is usable."""
    return questions_of(plan.requirements) if item.asks_usable else []


def task_to_show(item: ReviewItem) -> str:
    """A reviewer needs the task, but it may be the very label that is yet to be audited."""
    audited = item.episode.review_items.filter(asks_label=True).exclude(state=State.SETTLED)
    return "" if item.asks_label or audited.exists() else item.episode.task


def is_blind(user: User, delivery: Delivery) -> bool:
    """Whether this person may yet have to label an episode, so must not see the vendor's labels.

    That covers every episode and every total: what the others are would tell what one is.
    """
    if not may_handle(user, delivery) or delivery.abstentions.filter(person=user).exists():
        return False
    if delivery.has_labels_to_draw:
        return True
    asked = delivery.review_items.filter(~_judged_by(user), asks_label=True).exclude(set_by=user)
    unsettled = asked.exclude(state=State.SETTLED)
    # Gold items never close, and are given only while part of the sample is unreviewed.
    return unsettled.filter(~Q(kind=Kind.GOLD) | Exists(waiting(user, delivery))).exists()


def labellers(delivery: Delivery) -> list[User]:
    abstaining = set(delivery.abstentions.values_list("person", flat=True))
    return [each for each in reviewers(delivery.purchase) if each.pk not in abstaining]


def _abstains(user: User, delivery: Delivery) -> Exists:
    return Exists(Abstention.objects.filter(delivery=delivery, person=user))


def _judged_by(user: User) -> Exists:
    return Exists(ReviewVerdict.objects.filter(item=OuterRef("pk"), made_by=user))
