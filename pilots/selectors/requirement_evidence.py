"""What the spec's coverage requirements and its questions to reviewers are measured on."""

from collections.abc import Sequence

from django.db.models import Count, Sum

from pilots.models import Delivery, Episode
from pilots.rules import coverage, review_questions
from pilots.rules.coverage import Spread
from pilots.rules.evidence import Reviewed
from pilots.rules.review_questions import AnsweredPool, YesShare
from pilots.selectors import episodes, review
from procurement.rules.spec import Requirement, questions_of


def spreads(
    deliveries: Sequence[Delivery], requirements: Sequence[Requirement]
) -> dict[str, Spread]:
    """By dimension, over the usable episodes of all the deliveries."""
    usable = Episode.objects.kept().filter(episodes.is_usable(), delivery__in=deliveries)
    found = {}
    for name in {coverage.DIMENSIONS.get(item.key, "") for item in requirements} - {""}:
        groups = usable.order_by().values_list(name).annotate(Count("pk"), Sum("microseconds"))
        if spread := Spread.from_groups(groups):
            found[name] = spread
    return found


def yes_shares(delivery: Delivery, reviewed: Reviewed | None) -> dict[str, YesShare]:
    """By question. Only once the whole sample is reviewed, since stopping early could bias it."""
    questions = questions_of(delivery.plan.requirements)
    if not questions or reviewed is None or reviewed.stage != "finished":
        return {}
    judged = review.Sample.load(delivery).judged
    if not all(item.answered for item in judged.values()):
        return {}
    answers = {pk: item.answer.questions for pk, item in judged.items()}
    pools = [keys for draw in review.draws(delivery) for keys in draw.pools.values()]
    found = {}
    for question in questions:
        answered = [
            AnsweredPool(len(keys), [answers[pk].get(question) for pk in keys if pk in answers])
            for keys in pools
        ]
        if share := review_questions.yes_share(answered):
            found[question] = share
    return found
