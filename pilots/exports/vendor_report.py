"""The report for the vendor: the figures, and each episode that does not count, with its cause.

It holds none of the buyer's own notes, such as the reason for a waiver. While a review is running,
it also leaves out the verdict and every figure that the review moves.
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
from pilots.models import Delivery, Episode
from pilots.models.episodes import PAUSED
from pilots.rules import coverage, effects, requirements
from pilots.rules.figures import MetricDisplay
from pilots.rules.requirement_results import RequirementResult
from pilots.rules.tally import PAUSES
from pilots.selectors import hours_flow, orders
from pilots.selectors.episodes import is_restored
from pilots.selectors.rejections import UNREAD, Explainer, in_running_review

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
    explainer = Explainer(delivery)
    upheld = set(delivery.episodes.filter(is_restored()).values_list("pk", flat=True))
    lost = delivery.episodes.filter(~Q(status=Episode.Status.USABLE) | ~Q(cause="") | PAUSED)
    lost = lost.exclude(in_running_review(delivery))
    for episode in lost.select_related("batch", "reading").defer(*UNREAD).iterator():
        if episode.outcome == Episode.Status.USABLE:
            yield _long_pauses(episode, episode.reading.findings[PAUSES]["reason"])
            continue
        outcome, (cause, reason) = Episode.Status(episode.outcome).label, explainer.explain(episode)
        if episode.pk in upheld:
            outcome = "Upheld on appeal"
            reason = f"{reason} Upheld on appeal, so its hours were added to the lot.".strip()
        yield Rejection(episode.batch.number, episode.name, episode.seconds, outcome, cause, reason)


def _long_pauses(episode: Episode, reason: str) -> Rejection:
    """Only the time that is taken off."""
    reason += f" The other {episode.usable_seconds:,.1f} s count."
    place, seconds = (episode.batch.number, episode.name), episode.long_pause_seconds
    return Rejection(*place, seconds, "Usable in part", "Long pauses", reason)


def _awaits_review(delivery: Delivery) -> bool:
    """A delivery that was closed in mid-review keeps the figures on which it was closed."""
    return delivery.is_open and delivery.is_in_review


def _requirements(delivery: Delivery) -> list[RequirementResult]:
    """During a review, only those that the inspection measures alone."""

    def is_reviewed(row: RequirementResult) -> bool:
        limit = row.measured.requirement
        return bool(limit.question) or limit.key in (*requirements.METRICS, *coverage.DIMENSIONS)

    rows = delivery.requirement_results
    return [row for row in rows if not is_reviewed(row)] if _awaits_review(delivery) else rows


def file_name(delivery: Delivery, suffix: str) -> str:
    return f"{slugify(delivery.in_words)}.{suffix}"


def download(delivery: Delivery, suffix: Literal["pdf", "xlsx"]) -> FileResponse:
    content = as_pdf(delivery) if suffix == "pdf" else as_sheet(delivery)
    return attachment(BytesIO(content), file_name(delivery, suffix))


def as_pdf(delivery: Delivery, *, with_account: bool = True) -> bytes:
    rows = list(rejections(delivery))
    grouped: dict[tuple[str, int], list[str]] = {}
    for row in rows:
        grouped.setdefault((row.cause, row.batch), []).append(row.episode)
    has_reasons = any(row.reason for row in rows)
    is_priced = with_account and delivery.state == Delivery.State.ACCEPTED
    account = orders.account(delivery) if is_priced else None
    context = {
        "delivery": delivery,
        "account": account,
        "flow": hours_flow.to_usable(delivery),
        "rows": rows if has_reasons and len(rows) <= MOST_PDF_ROWS else [],
        "has_reasons": has_reasons,
        "groups": [(*key, names) for key, names in sorted(grouped.items())],
        "awaits_review": _awaits_review(delivery),
        "requirements": _requirements(delivery),
        "watermark": "Provisional" if delivery.is_inspecting or _awaits_review(delivery) else "",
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
    if _awaits_review(delivery):
        title.append("Provisional: the figures follow once the review has finished")
        metrics = []
    return sheets.write_xlsx(
        sheets.Tab(
            "Episodes that do not count",
            ["Batch", "Episode", "Seconds", "Outcome", "Cause", "Reason"],
            rejections(delivery),
            title=title,
        ),
        sheets.Tab("Metrics", ["Metric", "Value", "95% interval", "Needs", "Result"], metrics),
    )
