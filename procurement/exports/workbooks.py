"""A purchase's workbook, for vendors who will not use their link."""

import io
from collections.abc import Iterable, Mapping, Sequence

from django.http import FileResponse
from django.utils.text import slugify

import sheets
from core.errors import DomainError
from core.http.requests import attachment
from core.templatetags.display import day, when
from procurement.models import Purchase, SpecVersion
from procurement.models.rfp import Rfp
from procurement.rules import workbook
from procurement.rules.questions import Answers
from procurement.selectors import rfp_status


def export(purchase: Purchase) -> FileResponse:
    """The same for every vendor, so it names none."""
    spec, rfp = purchase.spec, Rfp.for_purchase(purchase)
    if not spec:
        raise DomainError("Publish the spec first: the workbook holds it.")
    title = [f"Request for proposals: {purchase}"]
    if rfp:
        title += [f"Reply by {when(rfp.deadline)}.", " ".join(rfp.note.split())]
    content = workbook.write(
        title=[line for line in title if line],
        reference=_reference(purchase),
        spec=spec.document,
        spec_version=spec.number,
        bank=purchase.bank,
        currency=purchase.currency,
        gates=rfp_status.gates(purchase),
    )
    return attachment(io.BytesIO(content), f"{slugify(purchase.title)[:60] or 'tengate'}-rfp.xlsx")


def answers_in(table: sheets.Table, purchase: Purchase, settled: Mapping[str, str]) -> Answers:
    filled = workbook.read(table, purchase.bank, settled)
    if filled.reference not in (None, _reference(purchase)):
        raise DomainError("This workbook was made for another purchase.")
    versions = list(purchase.spec_versions.select_related("amendment"))
    answered = _version_answered(filled.spec_version, versions, settled)
    stale = _amended_questions(row for row in versions if row.number > answered)
    if titles := [item.title for item in purchase.bank.questions if item.key in stale]:
        raise DomainError(
            f"This workbook answers version {answered} of the spec, and an amendment "
            f"has since affected: {', '.join(titles)}. Have the vendor confirm those answers, "
            f"then put {versions[-1].number} in its last row. If a question is new, send "
            "them a new workbook."
        )
    return filled.answers


def _version_answered(
    named: int | None, versions: Sequence[SpecVersion], settled: Mapping[str, str]
) -> int:
    """Where the workbook names no published version and it matters, the importer is asked."""
    options = {str(row.number): f"{row}, published {day(row.published_at)}" for row in versions}
    for number in (str(named), settled.get(workbook.VERSION, "")):
        if number in options:
            return int(number)
    if not _amended_questions(versions):
        return 1
    question = (
        "This workbook does not say which version of the spec it answers, and an amendment may "
        "have affected its answers. Which version did the vendor answer?"
    )
    raise sheets.Ambiguous(workbook.VERSION, question, options)


def _amended_questions(versions: Iterable[SpecVersion]) -> set[str]:
    return {key for row in versions if row.amendment for key in row.amendment.questions}


def _reference(purchase: Purchase) -> str:
    return f"RFP-{purchase.chain.uuid.hex[:8].upper()}"
