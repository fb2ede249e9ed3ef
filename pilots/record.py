"""What the pilots put into a signed record."""

from collections.abc import Iterable
from decimal import Decimal

from django.db.models import QuerySet

from core import canonical
from core.models import StoredFile
from pilots.models import Batch, BatchReturn, Delivery, LabelAudit, Ruling, TrialSet
from pilots.rules.record import (
    PilotsSection,
    RecordedAttempt,
    RecordedFile,
    RecordedReturn,
    RecordedRuling,
)
from procurement.models import Purchase


def section(purchase: Purchase) -> PilotsSection:
    """Every attempt, in the order of their plans. Samples and lots are no part of it."""
    attempts = _attempts(purchase).prefetch_related(
        "batches", "label_audits__file", "trial_sets__file"
    )
    return PilotsSection(attempts=tuple(map(_recorded, attempts)))


def blockers(purchase: Purchase) -> list[str]:
    found = []
    for attempt in _attempts(purchase).filter(state=Delivery.State.OPEN):
        if attempt.is_inspecting:
            found.append(f"The inspection of {attempt.in_words} has not finished.")
        if attempt.is_stale:
            found.append(f"An amendment of the spec has overtaken the plan of {attempt.in_words}.")
    return found


def files(purchase: Purchase) -> list[StoredFile]:
    """The QA sheets, label audits and trials whose hashes the section prints."""
    attempts = _attempts(purchase)
    audits = LabelAudit.objects.filter(delivery__in=attempts).select_related("file")
    trials = TrialSet.objects.filter(delivery__in=attempts).select_related("file")
    batches = Batch.objects.filter(delivery__in=attempts).select_related("sheet")
    sheets = [row.sheet for row in batches if row.sheet]
    return sheets + [row.file for row in audits] + [row.file for row in trials]


def _attempts(purchase: Purchase) -> QuerySet[Delivery]:
    pilots = Delivery.objects.filter(offer__purchase=purchase, kind=Delivery.Kind.PILOT)
    return pilots.select_related("offer__vendor", "offer__purchase")


def _recorded(attempt: Delivery) -> RecordedAttempt:
    files: dict[str, Iterable[Batch | StoredFile]] = {
        "batch": [each for each in attempt.batches.all() if each.state != Batch.State.FAILED],
        "labels": [row.file for row in attempt.label_audits.all()],
        "trials": [row.file for row in attempt.trial_sets.all()],
    }
    rulings = Ruling.objects.filter(episode__delivery=attempt).select_related("episode", "made_by")
    returns = BatchReturn.objects.filter(batch__delivery=attempt)
    return RecordedAttempt(
        offer=attempt.offer_id,
        vendor=str(attempt.offer),
        number=attempt.number,
        counts=attempt.state == Delivery.State.OPEN,
        plan=attempt.plan,
        locked_at=canonical.jsonable(attempt.locked_at),
        self_reported=attempt.self_reported,
        outside_audit=attempt.has_outside_audit,
        returns=tuple(
            RecordedReturn(
                batch=row.batch.number,
                gate=row.gate,
                seconds=Decimal(row.microseconds).scaleb(-6),
                reason=row.reason,
                by=str(row.made_by),
            )
            for row in returns.select_related("batch", "made_by")
        ),
        episodes=attempt.tally.episodes,
        manifest=attempt.report.get("manifest", ""),
        files=tuple(
            RecordedFile(kind=kind, name=row.name, sha256=row.sha256)
            for kind, rows in files.items()
            for row in rows
            if row.sha256
        ),
        rulings=tuple(
            RecordedRuling(
                episode=row.episode.name, usable=row.usable, reason=row.reason, by=str(row.made_by)
            )
            for row in rulings
        ),
        losses=attempt.tally.losses,
        measured=tuple(attempt.measured),
        inputs=attempt.inputs,
        result=attempt.result,
        rules=attempt.computed.get("rules", 1),
    )
