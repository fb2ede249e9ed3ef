"""The PDFs of a decision. Each is drawn from its documents alone, never from the database."""

import os
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from math import ceil
from typing import Any, NamedTuple

from django.conf import settings
from django.http import FileResponse

from core import canonical, pdf
from core.documents import Document
from core.models import Entry
from decisions.exports.keys import Key
from decisions.rules import award
from decisions.rules.basis import Basis
from decisions.rules.debrief import DebriefLetter
from decisions.rules.findings import LIMITS
from decisions.rules.further_orders import FurtherOrderSnapshot
from decisions.rules.snapshot import (
    CHAIN_FILE,
    SNAPSHOT_FILE,
    AuditChain,
    Snapshot,
    StatementSnapshot,
)
from decisions.selectors import candidates
from decisions.selectors.candidates import Candidate

RECORD = "decisions/pdf/record.html"
PAGE_ONE = "decisions/pdf/summary_alone.html"
FURTHER_ORDER = "decisions/pdf/further_order.html"
#: More vendors than this cannot stand side by side on a page.
COLUMNS = 4
#: A longer answer is cut short in the table, and printed in full below it.
ANSWER_LENGTH = 140
#: Likewise a vendor's name on page one.
NAME_LENGTH = 64


class FirstPageLimits(NamedTuple):
    """How much page one shows. What it leaves out follows in full on the next."""

    characters: int
    risks: int
    offers: int
    #: The pilot's figures, the main terms, and why an offer was out.
    details: bool = False


#: Tried in turn until page one fits. Details are cut first, and the reasons last.
FIRST_PAGE_LIMITS = (
    FirstPageLimits(1500, 12, 5, details=True),
    FirstPageLimits(1500, 8, 3, details=True),
    FirstPageLimits(1500, 8, 3),
    FirstPageLimits(800, 6, 0),
    FirstPageLimits(450, 4, 0),
    FirstPageLimits(160, 2, 0),
)


def record(
    stated: Snapshot | FurtherOrderSnapshot, chain: list[str], *, preview: bool = False
) -> bytes:
    attached = () if preview else _attachments(stated, chain)
    watermark = {"watermark": "Preview" if preview else ""}
    if isinstance(stated, FurtherOrderSnapshot):
        return pdf.render(FURTHER_ORDER, _order_context(stated) | watermark, attachments=attached)
    context = _record_context(stated) | watermark
    for limits in FIRST_PAGE_LIMITS:
        context |= _page_one(context, limits)
        if limits is FIRST_PAGE_LIMITS[-1] or pdf.count_pages(PAGE_ONE, context) == 1:
            break
    return pdf.render(RECORD, context, attachments=attached)


def record_html(stated: Snapshot | FurtherOrderSnapshot) -> str:
    """All the text of the record, without the seconds that laying it out takes."""
    if isinstance(stated, FurtherOrderSnapshot):
        return pdf.html(FURTHER_ORDER, _order_context(stated))
    context = _record_context(stated)
    return pdf.html(RECORD, context | _page_one(context, FIRST_PAGE_LIMITS[0]))


def _order_context(stated: FurtherOrderSnapshot) -> dict[str, Any]:
    return {"snapshot": stated, "content": stated.content, "seal_limits": LIMITS}


def _record_context(stated: Snapshot) -> dict[str, Any]:
    content, basis = stated.content, stated.content.basis
    field = candidates.from_basis(basis, content.order.awards)
    scored = [each for each in field if each.score and each.score.lines]
    return {
        "snapshot": stated,
        "content": content,
        "basis": basis,
        "order": content.order,
        "candidates": field,
        "risks": stated.risks,
        "seal_limits": LIMITS,
        "answers": [(group, _answer_rows(basis, group)) for group in _groups(field)],
        "scored": scored,
        "scorers": {each.scorers for each in scored},
        "excluded": [str(each) for each in field if award.ended(basis, each.offer)],
        "answer_length": ANSWER_LENGTH,
        "long_answers": [
            (each, part.label, text)
            for each in field
            for part in basis.questions.parts
            if len(text := each.offer.answers.shown(part)) > ANSWER_LENGTH
        ],
        "marks": [(group, _mark_rows(basis, group)) for group in _groups(scored)],
        "remarks": [(each, each.remarks) for each in scored if each.remarks],
        "followed": [
            (each, candidates.narrowed(content.requirements, [each]))
            for each in field
            if each.award or each.pilot
        ],
        "costs": [each.offer.costing.cost for each in _by_cost(field)],
        "cost_groups": [
            [e.offer.costing.cost for e in group] for group in _groups(_by_cost(field))
        ],
        "has_files": any(offer.evidence for offer in basis.offers) or basis.pilots.attempts,
    }


def statement(stated: StatementSnapshot, entries: Sequence[Entry]) -> bytes:
    context = {"snapshot": stated, "seal_limits": LIMITS}
    attached = _attachments(stated, [entry.text for entry in entries])
    if stated.corrects:
        return pdf.render("decisions/pdf/erratum.html", context, attachments=attached)
    return pdf.render_list(
        "decisions/pdf/trail.html", context, entries, lines=_lines, attachments=attached
    )


def debrief(letter: DebriefLetter, released_at: datetime | None) -> FileResponse:
    context = {
        "letter": letter,
        "released_at": released_at,
        "watermark": not released_at and "Draft",
    }
    return pdf.response("decisions/pdf/debrief.html", context, name="debrief.pdf")


def sealed(content: bytes, key: Key, *, reason: str) -> bytes:
    # Imported late, to keep pyHanko out of the start-up of every process.
    from decisions.rules import seal

    return seal.apply(
        content,
        *key,
        reason=reason,
        timestamp_url=settings.TIMESTAMP_URL,
        # Single sign-on reads this variable too, so one file serves both.
        ca_bundle=os.environ.get("REQUESTS_CA_BUNDLE", ""),
    )


def _lines(entry: Entry) -> int:
    text = f"{entry.summary}{entry.content['data'].get('reason') or ''}"
    return 1 + text.count("\n") + len(text) // 100


def _attachments(stated: Document, chain: list[str]) -> list[pdf.Attachment]:
    return [
        pdf.Attachment(SNAPSHOT_FILE, "Inputs and results", canonical.dumps(stated).encode()),
        pdf.Attachment(
            CHAIN_FILE, "The audit chain", canonical.dumps(AuditChain(entries=chain)).encode()
        ),
    ]


def _page_one(context: dict[str, Any], limits: FirstPageLimits) -> dict[str, Any]:
    content, risks, field = context["content"], context["risks"], context["candidates"]
    texts = [("", content.proposal.reason), *content.justifications]
    shown = [(cause, _clip(text, limits.characters)) for cause, text in texts]
    told = [_clip(risk, max(limits.characters // 4, 160)) for risk in risks[: limits.risks]]
    return {
        "limits": limits,
        "reasons": shown,
        "all_reasons": texts if shown != texts else [],
        "first_risks": told,
        "more_risks": len(risks) - len(told),
        "risks_go_on": told != risks,
        "first_offers": field[: limits.offers],
        "offers_go_on": not limits.details
        or len(field) > limits.offers
        or any(len(each.offer.vendor) > NAME_LENGTH for each in field),
        "name_length": NAME_LENGTH,
    }


def _clip(text: str, limit: int) -> str:
    """A line break takes the space of half a line, and a wide letter that of two."""
    used = 0
    for index, letter in enumerate(text):
        used += 60 if letter == "\n" else 2 if unicodedata.east_asian_width(letter) == "W" else 1
        if used > limit:
            cut = text.rfind(" ", max(index - 25, 0), index)
            return text[: cut if cut > 0 else index].rstrip() + " …"
    return text


def _groups(field: list[Candidate]) -> list[list[Candidate]]:
    """Evenly, so that five offers make three and two."""
    size = ceil(len(field) / ceil(len(field) / COLUMNS)) if field else 1
    return [field[start : start + size] for start in range(0, len(field), size)]


def _by_cost(field: list[Candidate]) -> list[Candidate]:
    """Cheapest first, with the offers that cannot be awarded at the end."""
    last = len(field) + 1
    return sorted(
        field,
        key=lambda each: (
            bool(award.ended(each.basis, each.offer)),
            each.offer.costing.cost.rank or last,
        ),
    )


def _answer_rows(basis: Basis, group: list[Candidate]) -> list[tuple[str, list[Any]]]:
    """Each question's title with its rows, but for parts that none of these vendors answered."""
    sections = []
    for question in basis.questions.questions:
        rows = [
            (part.label, [each.answer(question, part) for each in group]) for part in question.parts
        ]
        stated = [row for row in rows if any(cell.tone != "muted" for cell in row[1])]
        sections.append((question.title, stated or rows[:1]))
    return sections


def _mark_rows(basis: Basis, group: list[Candidate]) -> list[tuple[Any, Any]]:
    criteria = basis.scoring.rubric.scored if basis.scoring.rubric else []
    lines = zip(*(each.score.lines for each in group if each.score), strict=True)
    return list(zip(criteria, lines, strict=True))
