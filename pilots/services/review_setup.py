"""What a review goes by: the rubric, pre-labels and gold items."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction

from core import canonical
from core.documents import plain
from core.errors import DomainError
from core.models import User
from core.revisions import is_repeat
from core.services.files import stored
from pilots.access import HANDLERS
from pilots.models import Abstention, Delivery, PreLabelSheet, Reading, ReviewItem, ReviewRubric
from pilots.rules import review_sheets, timing
from pilots.rules.review_plan import MOST_CLASSES, NONE_OF_THESE, ReviewAnswer
from pilots.rules.tables import folded
from pilots.services import results
from pilots.services.measuring import in_parts, short
from pilots.services.review_draws import EpisodePool, require_inspected
from pilots.services.transactions import begin, log
from procurement.models import Role
from procurement.services.transactions import require_reason
from sheets import Fault, Row, SheetError, Table


@transaction.atomic
def amend_rubric(
    *,
    actor: User,
    delivery: Delivery,
    version: int,
    guidance: str,
    classes: Sequence[str],
    reason: str,
) -> ReviewRubric:
    """`version` is the one that was read. Verdicts already given keep theirs."""
    begin(actor, delivery, Role.LEAD)
    old = ReviewRubric.in_force(delivery.purchase)
    names = list({folded(name): name.strip() for name in classes if name.strip()}.values())
    names = [name for name in names if folded(name) != folded(NONE_OF_THESE)]
    if len(names) > MOST_CLASSES or any(len(name) > 200 for name in names):
        raise DomainError.at("classes", f"List up to {MOST_CLASSES}, of up to 200 characters each.")
    same = (guidance.strip(), names) == (old.guidance, old.classes)
    if is_repeat(version, old.version, "The rubric", unchanged=same):
        return old
    if same:
        raise DomainError("Nothing in the rubric has changed.")
    rubric = add_rubric(actor, delivery, guidance.strip(), names, require_reason(reason))
    results.recompute(delivery)
    return rubric


def add_rubric(
    actor: User, delivery: Delivery, guidance: str, classes: list[str], reason: str
) -> ReviewRubric:
    """Inside the caller's transaction."""
    if len(guidance) > settings.MAX_TEXT_CHARACTERS:
        limit = f"{settings.MAX_TEXT_CHARACTERS:,} characters"
        raise DomainError(f"The rubric's guidance would be over the limit of {limit}.")
    version = ReviewRubric.in_force(delivery.purchase).version + 1
    content = {"version": version, "guidance": guidance, "classes": classes, "reason": reason}
    rubric = ReviewRubric.objects.create(purchase=delivery.purchase, made_by=actor, **content)
    summary = f"amended the review rubric to version {version}"
    log(actor, delivery, "review.rubric_amended", summary, **content)
    return rubric


def by_episode(delivery: Delivery, table: Table) -> dict[int, list[Row]]:
    require_inspected(delivery)
    if not table.rows:
        raise DomainError("The sheet holds no episodes.")
    episodes = delivery.episodes.kept().values_list("pk", "batch__number", "name")
    return review_sheets.grouped(table, episodes, delivery.in_words)


def add_pre_labels(
    *, actor: User, delivery: Delivery, table: Table, file: File[Any]
) -> PreLabelSheet:
    """They route the episodes that no draw covers yet. With times, they feed the delivery gate."""
    with transaction.atomic():
        begin(actor, delivery, *HANDLERS)
    if not (delivery.plan.review.routing or delivery.plan.pipeline_gates):
        raise DomainError("The plan does not route by pre-labels. Switch that on first.")
    rows = by_episode(delivery, table)
    labels = {pk: review_sheets.pre_label(each) for pk, each in rows.items()}
    content = {
        pk: [short(name), None if confidence is None else plain(confidence), tier]
        for pk, (name, confidence, tier) in labels.items()
    }
    timed = dict(_timings(delivery, rows))
    with stored(file) as kept, transaction.atomic():
        begin(actor, delivery, *HANDLERS)
        kept.save()
        sheet = PreLabelSheet.objects.create(
            delivery=delivery, content=content, timing=timed, file=kept, added_by=actor
        )
        results.recompute(delivery)
        summary = f"imported {len(content):,} pre-labels for {delivery.in_words}"
        log(actor, delivery, "review.pre_labels_imported", summary, sha256=kept.sha256)
        return sheet


def _timings(delivery: Delivery, rows: dict[int, list[Row]]) -> Iterator[tuple[int, timing.Timing]]:
    sense = delivery.report.get("conventions", {}).get("gripper_sense", "")
    for part in in_parts([pk for pk, each in rows.items() if review_sheets.is_timed(each[0])]):
        measured = dict(Reading.objects.filter(pk__in=part).values_list("pk", "rows"))
        for pk in part:
            segments = (
                timing.Segment(float(row["start_s"]), float(row["end_s"]), row["class"])
                for row in rows[pk]
            )
            yield pk, timing.check_segments(segments, measured.get(pk), sense)


@transaction.atomic
def abstain(*, actor: User, delivery: Delivery) -> Abstention:
    """See the vendor's labels now, and so audit none of them. It cannot be taken back."""
    begin(actor, delivery, *HANDLERS)
    abstention, is_new = Abstention.objects.get_or_create(delivery=delivery, person=actor)
    if is_new:
        summary = f"chose to see the vendor's labels of {delivery.in_words}, and to audit none"
        log(actor, delivery, "review.abstained", summary)
    return abstention


@transaction.atomic
def add_gold(*, actor: User, delivery: Delivery, table: Table) -> int:
    """Episodes whose right answer is known. Returns how many were added."""
    begin(actor, delivery, Role.LEAD)
    if not delivery.plan.review.gold_share:
        raise DomainError(
            "Gold items are off. Give them a share of the queue in the review options first."
        )
    rows = {pk: row for pk, [row] in by_episode(delivery, table).items()}
    gold = delivery.review_items.filter(kind=ReviewItem.Kind.GOLD)
    known = set(gold.values_list("episode", flat=True))
    classes = {folded(name) for name in ReviewRubric.in_force(delivery.purchase).classes}
    faults = []
    for pk, row in rows.items():
        if pk in known:
            faults.append(Fault(row.number, "episode_id", "This is a gold item already."))
        elif classes and row["label"] and folded(row["label"]) not in classes:
            faults.append(Fault(row.number, "label", "The rubric lists no such class."))
    if faults:
        raise SheetError.from_faults(faults)
    frame = EpisodePool(delivery)
    items = ReviewItem.objects.bulk_create(
        frame.item(
            pk,
            hiding=short(row["label"]),
            kind=ReviewItem.Kind.GOLD,
            set_by=actor,
            asks_usable=True,
            asks_label=bool(row["label"]),
            answered=ReviewAnswer(usable=row["usable"], label=short(row["label"])).to_json(),
        )
        for pk, row in rows.items()
    )
    results.recompute(delivery)
    sealed = canonical.commitment({item.key: item.answered for item in items}, delivery.seed)
    summary = f"added {len(items):,} gold items to the review of {delivery.in_words}"
    log(actor, delivery, "review.gold_added", summary, commitment=sealed)
    return len(items)
