"""The conditions that human review gives to the pipeline gates. None is "not known yet"."""

from collections import Counter
from decimal import Decimal

from core.documents import plain
from pilots.models import Delivery, PreLabelSheet, ReviewItem, ReviewRubric
from pilots.rules.review_plan import ReviewPlan
from pilots.rules.tables import folded
from pilots.selectors import review_quality, review_queue

Condition = tuple[str, bool | None]
State = ReviewItem.State


def conditions(delivery: Delivery) -> dict[str, list[Condition]]:
    """Only of what the plan has switched on."""
    plan = delivery.plan.review
    expects = any(rule.expected is not None for rule in plan.classes)
    return {
        "pre_label": _pre_label(delivery, plan) if plan.routing or expects else [],
        "review": _review(delivery, plan),
        "delivery": _taxonomy(delivery),
    }


def _pre_label(delivery: Delivery, plan: ReviewPlan) -> list[Condition]:
    counts = Counter(folded(each.name) for each in PreLabelSheet.merged(delivery).values())
    found: list[Condition] = [("Pre-labels are imported", True if counts else None)]
    for rule in plan.classes:
        if rule.expected is None:
            continue
        text = f"“{rule.name}” is within {_points(plan.class_tolerance)} points of "
        text += f"{_points(rule.expected)}% of the pre-labels"
        if counts:
            share = Decimal(counts.get(folded(rule.name), 0)) / sum(counts.values())
            near = abs(share - rule.expected) <= plan.class_tolerance
            found.append((f"{text} (it is {share:.1%})", near))
        else:
            found.append((text, None))
    return found


def _review(delivery: Delivery, plan: ReviewPlan) -> list[Condition]:
    sample = review_queue.sample(delivery)
    if not (delivery.plan.review_share or plan.routes or sample.exists()):
        return []
    done = sample.exists() and not sample.exclude(state=State.SETTLED).exists()
    found: list[Condition] = [("Nothing waits for review or adjudication", done or None)]
    asked = plan.passes > 1 or any((rule.passes or 1) > 1 for rule in plan.classes)
    rows = review_quality.by_class(delivery) if done else []
    if rows or (asked and not done):
        below = [row.name or "all classes together" for row in rows if row.standing == "below"]
        text = f"Reviewers agree on at least {_points(plan.agreement_target)}% of each class"
        if below and _calibrated(delivery):
            found.append((f"{text}, in a calibration round after the review", True))
        else:
            found.append((text + _but(below), not below if done else None))
    if plan.gold_share:
        tested = [each for each in review_quality.reviewers(delivery) if each.gold.total and done]
        weak = [str(e.person) for e in tested if e.gold.hits < plan.gold_target * e.gold.total]
        text = f"Each reviewer is right on at least {_points(plan.gold_target)}% of gold items"
        found.append((text + _but(weak), not weak if tested else None))
    return found


def _calibrated(delivery: Delivery) -> bool:
    """Verdicts never change, so only a later round can show that the reviewers now agree."""
    latest = delivery.calibration_rounds.exclude(closed_at=None).last()
    if latest is None:
        return False
    since = review_queue.sample(delivery).filter(verdicts__made_at__gt=latest.called_at)
    row = review_quality.of_round(delivery, latest)
    enough = row and row.usable and row.usable.episodes >= review_quality.FEWEST_JUDGED
    return bool(row and enough and row.standing != "below" and not since.exists())


def _taxonomy(delivery: Delivery) -> list[Condition]:
    classes = {folded(name) for name in ReviewRubric.in_force(delivery.purchase).classes}
    items = review_queue.sample(delivery).filter(asks_label=True)
    if not classes or not items.exists():
        return []
    text = "Every audited label is a class of the rubric"
    if items.exclude(state=State.SETTLED).exists():
        return [(text, None)]
    used = set(items.values_list("vendor_label", flat=True))
    strays = sorted(label or "a blank" for label in used if folded(label) not in classes)
    return [(text + _but(strays), not strays)]


def _but(names: list[str]) -> str:
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return f" (not so: {', '.join(names[:3])}{more})" if names else ""


def _points(share: Decimal) -> str:
    return plain(share * 100)
