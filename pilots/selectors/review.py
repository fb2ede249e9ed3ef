"""The one place at which human review enters a delivery's metrics."""

from dataclasses import dataclass
from decimal import Decimal

from pilots.models import Delivery, Draw, Episode, ReviewItem
from pilots.models.episodes import WORKED
from pilots.rules import audits, sampling
from pilots.rules.evidence import Count, PilotInputs, Reviewed, SampledPool
from pilots.rules.plan import Plan
from pilots.rules.routing import ORDINARY, ROUTED, STATIC
from pilots.selectors import imported_evidence, review_gates, review_queue
from sheets import words

PENDING = {
    "to_draw": "The sample for review has yet to be drawn.",
    "reviewing": "The review has not finished.",
}


@dataclass
class Sample:
    """The items that were drawn or routed, by episode."""

    judged: dict[int, ReviewItem]
    relabelled: dict[int, ReviewItem]

    @classmethod
    def load(cls, delivery: Delivery) -> "Sample":
        rows = delivery.review_items.filter(kind=ReviewItem.Kind.SAMPLE).order_by()
        items = list(rows.defer("choices"))
        return cls(
            {item.episode_id: item for item in items if item.asks_usable},
            {item.episode_id: item for item in items if item.asks_label},
        )


def shares(plan: Plan) -> dict[str, Decimal]:
    """How much of each pool of a draw is reviewed."""
    static = min(plan.review.static_share, plan.review_share)
    return {ROUTED: Decimal(1), ORDINARY: plan.review_share, STATIC: static}


def is_planned(plan: Plan) -> bool:
    return bool(plan.review_share or plan.review.routes) and "yield" not in plan.thresholds.waived


def audits_labels(delivery: Delivery, audit: imported_evidence.Audit) -> bool:
    """Whether labels are to be drawn here. Once any are, no import calls that off."""
    plan = delivery.plan
    if not plan.label_share or "label_accuracy" in plan.thresholds.waived:
        return False
    return not audit.suffices or review_queue.sample(delivery).filter(asks_label=True).exists()


def draws(delivery: Delivery) -> list[Draw]:
    """Without the episodes of returned batches. What is left of a random sample is still one."""
    found = list(delivery.draws.all())
    returned = delivery.episodes.filter(checked=Episode.Status.RETURNED)
    if gone := found and set(returned.values_list("pk", flat=True)):
        for draw in found:
            draw.pools = {n: [k for k in keys if k not in gone] for n, keys in draw.pools.items()}
    return found


def gate_conditions(delivery: Delivery) -> dict[str, list[review_gates.Condition]]:
    return review_gates.conditions(delivery)


def apply(delivery: Delivery, inputs: PilotInputs, audits_here: bool) -> PilotInputs:
    """`inputs` holds what the checks and rulings say. Give it back as reviewed.

    Called under the purchase's lock, each time that the delivery is recomputed.
    """
    planned = is_planned(delivery.plan)
    if made := draws(delivery):
        reviewed = _reviewed(delivery, made, audits_here)
    elif planned and inputs.durations and inputs.durations.usable_s:
        reviewed = Reviewed(stage="to_draw", labels_to_draw=audits_here)
    else:
        return inputs
    changes = {
        "review": reviewed,
        "labels": reviewed.labels,
        "pending": (*inputs.pending, *_pending(reviewed)),
    }
    return inputs.model_copy(update=changes)


def _pending(reviewed: Reviewed) -> list[str]:
    if reviewed.undrawn and (reviewed.stage == "to_draw" or reviewed.labels_to_draw):
        episodes = words.count(reviewed.undrawn, "more usable episode")
        return [f"The review so far stands, with {episodes} to draw from."]
    if reviewed.stage in PENDING:
        return [PENDING[reviewed.stage]]
    return ["More labels have yet to be audited."] * reviewed.labels_in_part


def with_audit(
    inputs: PilotInputs, audit: imported_evidence.Audit, audits_here: bool
) -> tuple[PilotInputs, str]:
    """An import can lower the drawn labels' accuracy, and never raise it. Also says why not."""
    count, drawn = audit.count, inputs.labels
    if count is None:
        return inputs, ""
    gap = audit.gap
    if not gap and audit.is_outside and audits_here and not drawn:
        gap = "The labels that were drawn here have to be audited too."
    if gap and audits.share(count) >= inputs.thresholds.label_accuracy:
        return inputs, "" if drawn else f"The imported label audit does not count. {gap}"
    lower = min(filter(None, (drawn, count)), key=audits.share)
    return inputs.model_copy(update={"labels": lower}), ""


def _reviewed(delivery: Delivery, draws: list[Draw], audits_here: bool) -> Reviewed:
    plan, sample = delivery.plan, Sample.load(delivery)
    rows = delivery.episodes.order_by().values_list("pk", WORKED, "status")
    length = {pk: microseconds for pk, microseconds, _ in rows}
    usable = {pk for pk, _, status in rows if status == Episode.Status.USABLE}
    pools = [(shares(plan)[name], keys) for draw in draws for name, keys in draw.pools.items()]
    settled = {pk: item.answer.usable for pk, item in sample.judged.items() if item.answered}

    undrawn = len(usable.difference(*(keys for _, keys in pools)))

    stage = "finished"
    if is_planned(plan):
        short = any(
            len(sample.judged.keys() & keys) < sampling.size(len(keys), share)
            for share, keys in pools
        )
        if short or undrawn:
            stage = "to_draw"
        elif len(settled) < len(sample.judged):
            stage = "reviewing"

    labels_to_draw = audits_here and (
        any(
            len(sample.relabelled.keys() & draw.episodes)
            < sampling.size(len(draw.episodes), plan.label_share)
            for draw in draws
            if draw.labelled
        )
        or (undrawn > 0 and any(draw.labelled for draw in draws))
    )

    estimated, unseen = [], 0
    for share, keys in pools:
        drawn = sample.judged.keys() & keys
        # A whole sample stands while later episodes wait for theirs.
        if stage != "finished" and len(drawn) < sampling.size(len(keys), share):
            continue
        # A verdict stays in the estimate if its episode is later ruled out, or a bad sample could
        # be improved by rejecting its worst.
        if drawn and len(drawn) < len(keys) and drawn <= settled.keys():
            unseen += sum(length[pk] for pk in usable.intersection(keys) - drawn)
            pool = SampledPool(
                episodes=len(keys),
                drawn=len(drawn),
                drawn_s=_seconds(sum(length[pk] for pk in drawn)),
                usable_s=_seconds(sum(length[pk] for pk in drawn if settled[pk])),
                squares=Decimal(sum(length[pk] ** 2 for pk in drawn)).scaleb(-12),
            )
            estimated.append(pool)
    audited = _audited(plan, draws, sample, audits_here)
    right = [item.label_is_right for pk, item in sample.relabelled.items() if pk in audited]
    labels = Count(hits=sum(right), total=len(right)) if right else None
    in_part = labels_to_draw or len(right) < len(sample.relabelled)
    if labels and in_part and audits.share(labels) >= plan.thresholds.label_accuracy:
        # As with an imported audit, a later batch ends a pass but not a fail.
        batch_of = dict(delivery.episodes.values_list("pk", "batch"))
        if {batch_of[pk] for pk in usable} - {batch_of[pk] for pk in audited}:
            labels = None
    return Reviewed.parse(
        {
            "stage": stage,
            "routed": sum(bool(item.cause) for item in sample.judged.values()),
            "rejected_s": _seconds(
                sum(length[pk] for pk, kept in settled.items() if not kept and pk in usable)
            ),
            "unseen_s": _seconds(unseen),
            "pools": estimated,
            "labels_to_draw": labels_to_draw,
            "labels": labels,
            "undrawn": undrawn,
            "labels_in_part": bool(labels and in_part),
        }
    )


def _audited(plan: Plan, draws: list[Draw], sample: Sample, audits_here: bool) -> set[int]:
    """The episodes of the draws before the first unfinished one: stopping early could bias it."""
    found: set[int] = set()
    for draw in draws:
        items = [sample.relabelled[pk] for pk in sample.relabelled.keys() & draw.episodes]
        due = sampling.size(len(draw.episodes), plan.label_share) * (audits_here and draw.labelled)
        if len(items) < due or not all(item.answered for item in items):
            break
        found.update(draw.episodes)
    return found


def _seconds(microseconds: int) -> Decimal:
    return Decimal(microseconds).scaleb(-6)
