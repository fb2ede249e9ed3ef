"""The report for the vendor: the figures, and each episode that does not count, with its cause.

It holds none of the buyer's own notes, such as the reason for a waiver.
"""

from collections.abc import Iterator
from decimal import Decimal
from io import BytesIO
from typing import Literal, NamedTuple

from django.db.models import Q
from django.http import FileResponse
from django.utils.text import slugify

import sheets
from core import pdf
from core.http.requests import attachment
from inspection.checks.registry import left_unchecked
from pilots.models import Delivery, Episode, Ruling
from pilots.models.episodes import PAUSED
from pilots.rules import effects
from pilots.rules.figures import MetricDisplay
from pilots.rules.tally import PAUSES
from pilots.selectors import copies, orders

#: Past this the PDF lists ids by cause, and leaves each episode's own reason to the sheet.
MOST_PDF_ROWS = 200


class Rejection(NamedTuple):
    batch: int
    episode: str
    seconds: Decimal
    outcome: str
    cause: str
    reason: str


def rejections(delivery: Delivery) -> Iterator[Rejection]:
    rulings = Ruling.objects.filter(episode__delivery=delivery, usable=False)
    ruled = dict(rulings.values_list("episode", "reason"))
    lost = delivery.episodes.filter(~Q(status=Episode.Status.USABLE) | ~Q(cause="") | PAUSED)
    unread = ("reading__entry", "reading__rows", "reading__video")
    must_run = delivery.plan.must_run
    for episode in lost.select_related("batch", "reading").defer(*unread).iterator():
        findings = episode.reading.findings if hasattr(episode, "reading") else {}
        failed = findings.get(episode.cause)
        cause, reason = episode.cause_label, failed["reason"] if failed else ""
        if episode.status == Episode.Status.REPEAT:
            cause, reason = "Repeat", "It was delivered before."
            if (copied := findings.get(copies.CHECK)) and copied["outcome"] == "warn":
                reason = copied["reason"]
        elif episode.status == Episode.Status.RETURNED:
            cause, reason = "Returned", "Its batch failed a pipeline gate."
        elif episode.outcome == Episode.Status.UNVERIFIED:
            ran = [(name, findings[name]) for name in must_run if name in findings]
            reasons = [f["reason"] for name, f in ran if left_unchecked(name, f["outcome"])]
            cause, reason = "Not checked", " ".join(dict.fromkeys(reasons))
        elif episode.cause in ("ruling", "review"):
            reason = episode.rejected_in_review or ruled.get(episode.pk, "")
        elif episode.outcome == Episode.Status.USABLE:
            yield _long_pauses(episode, findings[PAUSES]["reason"])
            continue
        outcome = Episode.Status(episode.outcome).label
        yield Rejection(episode.batch.number, episode.name, episode.seconds, outcome, cause, reason)


def _long_pauses(episode: Episode, reason: str) -> Rejection:
    """Only the time that is taken off."""
    reason += f" The other {episode.usable_seconds:,.1f} s count."
    place, seconds = (episode.batch.number, episode.name), episode.long_pause_seconds
    return Rejection(*place, seconds, "Usable in part", "Long pauses", reason)


def file_name(delivery: Delivery, suffix: str) -> str:
    return f"{slugify(str(delivery))}.{suffix}"


def download(delivery: Delivery, suffix: Literal["pdf", "xlsx"]) -> FileResponse:
    content = as_pdf(delivery) if suffix == "pdf" else as_sheet(delivery)
    return attachment(BytesIO(content), file_name(delivery, suffix))


def as_pdf(delivery: Delivery) -> bytes:
    rows = list(rejections(delivery))
    grouped: dict[tuple[str, int], list[str]] = {}
    for row in rows:
        grouped.setdefault((row.cause, row.batch), []).append(row.episode)
    account = orders.account(delivery) if delivery.state == Delivery.State.ACCEPTED else None
    context = {
        "delivery": delivery,
        "account": account,
        "rows": rows if len(rows) <= MOST_PDF_ROWS else [],
        "groups": [(*key, names) for key, names in sorted(grouped.items())],
        "watermark": "Provisional" if delivery.is_inspecting else "",
    }
    return pdf.render("pilots/report_pdf.html", context)


def as_sheet(delivery: Delivery) -> bytes:
    title = [str(delivery), *(["Provisional: still being inspected"] * delivery.is_inspecting)]
    metrics = [
        (shown.name, shown.value, shown.interval, shown.threshold, shown.verdict)
        for shown in map(MetricDisplay, delivery.result.metrics)
    ]
    effect = effects.sentence(delivery.result.metric("policy_delta"), delivery.inputs.trials)
    if effect:
        metrics.append(("Effect on the policy", effect, "", "", ""))
    return sheets.write_xlsx(
        sheets.Tab(
            "Episodes that do not count",
            ["Batch", "Episode", "Seconds", "Outcome", "Cause", "Reason"],
            rejections(delivery),
            title=title,
        ),
        sheets.Tab("Metrics", ["Metric", "Value", "95% interval", "Needs", "Result"], metrics),
    )
