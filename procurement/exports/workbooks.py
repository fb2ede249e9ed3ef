"""A purchase's workbook, for vendors who will not use their link."""

import io
from collections.abc import Mapping

from django.http import FileResponse
from django.utils.text import slugify

import sheets
from core.errors import DomainError
from core.http.requests import attachment
from core.templatetags.display import when
from procurement.models import Purchase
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
    later = [row for row in versions if filled.spec_version and row.number > filled.spec_version]
    stale = {key for row in later if row.amendment for key in row.amendment.questions}
    if titles := [item.title for item in purchase.bank.questions if item.key in stale]:
        raise DomainError(
            f"This workbook answers version {filled.spec_version} of the spec, and an amendment "
            f"has since overtaken: {', '.join(titles)}. Have the vendor confirm those answers, "
            f"then put {versions[-1].number} in its last row."
        )
    return filled.answers


def _reference(purchase: Purchase) -> str:
    return f"RFP-{purchase.chain.uuid.hex[:8].upper()}"
