"""The demo's pilots: small simulated recordings, and sheets of the size of a real pilot."""

import random
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from django.core.files.base import ContentFile

import sheets
from core.services import sheet_files
from pilots.models import Delivery
from pilots.rules import tables, trials
from pilots.rules.review_plan import Reply, ReviewAnswer
from pilots.selectors import review_queue
from pilots.services import batches, evidence, plans, review_verdicts, stages
from procurement.models import Offer
from tengate.demo import working
from tengate.demo.cast import Cast
from tengate.demo.instructions import STARTER_TASKS

CAUSES = ("camera out of sync", "camera out of sync", "frozen camera", "task not completed")
#: Among `recordings.DELIVERIES`: the pilot whose cameras are in step, then the one that lags.
ARCHIVES = ("arcline-pilot", "corvid-pilot")


def plan(cast: Cast, offer: Offer, **changes: object) -> Delivery:
    proposed = plans.propose(offer, Delivery.Kind.PILOT)
    return plans.lock(actor=cast.lead, offer=offer, plan=proposed.model_copy(update=changes))


def plan_small(cast: Cast, offer: Offer, *, review_share: Decimal) -> Delivery:
    """For the simulated recordings, which last about a minute."""
    offer.refresh_from_db()
    size = {"hours": Decimal("0.015"), "max_pause_s": Decimal(1)}
    return plan(cast, offer, review_share=review_share, **size)


def upload(cast: Cast, delivery: Delivery, archive: Path) -> None:
    size = archive.stat().st_size
    batch = batches.start_upload(actor=cast.lead, delivery=delivery, name=archive.name, size=size)
    with archive.open("rb") as content:
        while batch.received < size:
            content.seek(batch.received)
            piece = ContentFile(content.read(batches.PIECE_BYTES))
            batches.receive(actor=cast.lead, batch=batch, offset=batch.received, content=piece)


def waive_camera_height(cast: Cast, delivery: Delivery) -> None:
    delivery.refresh_from_db()
    reason = "The demo's recordings are simulated at a low resolution."
    evidence.waive(actor=cast.lead, delivery=delivery, requirement="camera_height", reason=reason)


def report(
    cast: Cast,
    delivery: Delivery,
    *,
    rejection: float,
    episodes: int = 400,
    tasks: Sequence[str] = STARTER_TASKS,
    sites: Sequence[str] = ("",),
) -> None:
    """Add the vendor's QA sheet, which has about eight episodes to the hour."""
    chance = random.Random(delivery.pk)
    rows = []
    for number in range(episodes):
        cause = chance.choice(CAUSES) if number % 100 < rejection * 100 else ""
        where = (
            f"Operator {chance.randint(1, 6)}",
            f"Rig {chance.randint(1, 4)}",
            tasks[number % 3],
            sites[number // 3 % len(sites)],
        )
        seconds = chance.randint(300, 600)
        rows.append(
            (f"d{delivery.pk}-{number:03}", seconds, "no" if cause else "yes", cause, *where)
        )
    headings = [
        "episode_id",
        "duration_s",
        "usable",
        "reason",
        "operator",
        "device",
        "task",
        "site",
    ]
    file = _sheet("episodes.csv", headings, rows)
    listed = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batches.add_sheet(actor=cast.lead, delivery=delivery, episodes=listed, file=file)
    working.run_jobs(delivery.purchase)


def review(cast: Cast, delivery: Delivery) -> None:
    while item := review_queue.next_item(cast["reviewer"], delivery):
        asked = review_queue.questions_to_ask(item, delivery.plan)
        replies: dict[str, Reply] = dict.fromkeys(asked, "no")
        answer = ReviewAnswer(usable=True, label=item.vendor_label, questions=replies)
        review_verdicts.give(actor=cast["reviewer"], delivery=delivery, key=item.key, answer=answer)


def audit(cast: Cast, delivery: Delivery, *, right: int) -> None:
    rows = [(f"item-{n}", "grasp", "grasp" if n < right else "lift") for n in range(300)]
    file = _sheet("label-audit.csv", ("item_id", "vendor_label", "audit_label"), rows)
    table = sheet_files.read(file, tables.LABELS)
    evidence.add_label_audit(actor=cast["reviewer"], delivery=delivery, table=table, file=file)


def try_out(
    cast: Cast,
    delivery: Delivery,
    *,
    successes: int,
    loader_hours: int,
    tasks: Sequence[str] = STARTER_TASKS,
) -> None:
    rows = [
        (policy, tasks[n % 3], "yes" if n < won else "no")
        for policy, won in (("candidate", successes), ("baseline", 30))
        for n in range(50)
    ]
    file = _sheet("trials.csv", ("policy", "task", "success"), rows)
    results = trials.from_table(sheet_files.read(file, tables.TRIALS))
    evidence.add_trials(actor=cast.lead, delivery=delivery, trials=results, file=file)
    evidence.log_loader_time(actor=cast.lead, delivery=delivery, hours=Decimal(loader_hours))


def attest(cast: Cast, lot: Delivery) -> None:
    for term in lot.terms:
        if term.judged_by == "person":
            note = "Checked on the vendor's server."
            stages.attest(actor=cast.lead, delivery=lot, condition=term.key, holds=True, note=note)


def _sheet(
    name: str, headings: Sequence[str], rows: Iterable[Sequence[str | int]]
) -> ContentFile[bytes]:
    return ContentFile(sheets.write_csv(headings, rows), name=name)
