"""What a review goes by: the rubric, pre-labels and gold items."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction

from core import canonical
from core.documents import plain
from core.errors import DomainError
from core.models import User
from core.services.files import stored
from pilots.access import HANDLERS
from pilots.models import Delivery, PreLabelSheet, ReviewItem, ReviewRubric
from pilots.rules import review_sheets
from pilots.rules.review_plan import MOST_CLASSES, NONE_OF_THESE, ReviewAnswer
from pilots.rules.routing import ORDINARY
from pilots.rules.tables import folded
from pilots.services import results
from pilots.services.measuring import short
from pilots.services.review_draws import Frame, require_inspected
from pilots.services.transactions import begin, log
from procurement.models import Role
from procurement.services.transactions import require_reason, require_revision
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
    require_revision(version, old.version, "The rubric")
    names = list({folded(name): name.strip() for name in classes if name.strip()}.values())
    names = [name for name in names if folded(name) != folded(NONE_OF_THESE)]
    if len(names) > MOST_CLASSES or any(len(name) > 200 for name in names):
        raise DomainError.at("classes", f"List up to {MOST_CLASSES}, of up to 200 characters each.")
    if (guidance.strip(), names) == (old.guidance, old.classes):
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


def by_episode(delivery: Delivery, table: Table) -> dict[int, Row]:
    require_inspected(delivery)
    if not table.rows:
        raise DomainError("The sheet holds no episodes.")
    episodes = delivery.episodes.values_list("pk", "batch__number", "name")
    return review_sheets.matched(table, episodes, delivery.in_words)


def add_pre_labels(
    *, actor: User, delivery: Delivery, table: Table, file: File[Any]
) -> PreLabelSheet:
    """They route the episodes that no draw covers yet."""
    with stored(file) as kept, transaction.atomic():
        begin(actor, delivery, *HANDLERS)
        if not delivery.plan.review.routing:
            raise DomainError("The plan does not route by pre-labels. Switch that on first.")
        content = {
            pk: [
                short(row["class"]),
                None if row["confidence"] is None else plain(row["confidence"]),
                row["risk"] or ORDINARY,
            ]
            for pk, row in by_episode(delivery, table).items()
        }
        everything = PreLabelSheet.merged(delivery) | content
        kept.save()
        sheet = PreLabelSheet.objects.create(
            delivery=delivery,
            content=content,
            counts=Counter(folded(str(each[0])) for each in everything.values()),
            file=kept,
            added_by=actor,
        )
        results.recompute(delivery)
        summary = f"imported {len(content):,} pre-labels for {delivery.in_words}"
        log(actor, delivery, "review.pre_labels_imported", summary, sha256=kept.sha256)
        return sheet


@transaction.atomic
def add_gold(*, actor: User, delivery: Delivery, table: Table) -> int:
    """Episodes whose right answer is known. Returns how many were added."""
    begin(actor, delivery, Role.LEAD)
    if not delivery.plan.review.gold_share:
        raise DomainError("The plan mixes in no gold items. Give them a share of the queue first.")
    rows = by_episode(delivery, table)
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
        raise SheetError.of(faults)
    frame = Frame(delivery)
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
