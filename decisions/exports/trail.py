"""A purchase's audit trail: its filters, and its sheet."""

from datetime import date
from io import BytesIO

from django.db.models import Q, QuerySet

import sheets
from core.models import Entry
from core.templatetags.display import when

#: By what an entry's action starts with.
TOPICS = {
    "Purchase and team": ("purchase", "team", "job"),
    "Spec and amendments": ("spec", "amendment", "question", "dataset"),
    "RFP and offers": ("rfp", "offer", "link"),
    "Gates, flags and cost": ("gate", "evidence", "flag", "cost"),
    "Criteria and scoring": ("criteria", "scoring"),
    "Pilots and lots": (
        "plan",
        "batch",
        "inspection",
        "episode",
        "review",
        "labels",
        "trials",
        "loader",
        "requirement",
        "report",
        "lot",
        "contract",
        "annex",
        "appeal",
    ),
    "Training and consent": ("training", "probe", "consent"),
    "Comments": ("comment",),
    "Invoices and budget": ("invoice", "budget"),
    "Decision and records": ("decision", "record", "debrief", "trail"),
}
HEADINGS = ("Entry", "Time", "Time (UTC)", "Who", "What", "Reason", "Action", "SHA-256")


def filtered(
    entries: QuerySet[Entry],
    *,
    topic: str = "",
    person: int | None = None,
    since: date | None = None,
    until: date | None = None,
    words: str = "",
) -> QuerySet[Entry]:
    wanted = Q()
    for start in TOPICS.get(topic, ()):
        wanted |= Q(action__startswith=start)
    limits = {"actor": person, "at__date__gte": since, "at__date__lte": until}
    entries = entries.filter(wanted, **{name: value for name, value in limits.items() if value})
    if not words:
        return entries
    # Not in SQL, where the text would also match its own keys and hashes.
    hits = [
        entry.pk
        for entry in entries.iterator()
        if words.casefold() in f"{entry.actor_name} {entry.summary} {_reason(entry)}".casefold()
    ]
    return entries.filter(pk__in=hits)


def sheet(entries: QuerySet[Entry]) -> BytesIO:
    rows = [
        (
            e.number,
            when(e.at),
            e.content["at"],
            e.actor_name,
            e.summary,
            _reason(e),
            e.action,
            e.hash,
        )
        for e in entries.order_by("number").iterator()
    ]
    return BytesIO(sheets.write_xlsx(sheets.Tab("Audit trail", HEADINGS, rows)))


def _reason(entry: Entry) -> str:
    return entry.content["data"].get("reason") or ""
