"""The spend of one person's purchases as a workbook."""

from io import BytesIO

from django.http import FileResponse, Http404

import sheets
from billing.exports.spend_sheet import spend_tab
from core.http.requests import attachment
from procurement.models import Vendor
from tengate.dashboard.portfolio import Portfolio


def download(mine: Portfolio, vendor: Vendor | None = None) -> FileResponse:
    """Of all vendors, or of one. There is none for somebody whose purchases have no spend."""
    rows = mine.spend_rows(vendor) if vendor else mine.all_vendors_spend()
    if not (vendor or mine.spend_rows().exists()):
        raise Http404
    by_vendor = [((str(row.purchase), str(row.vendor)), row.document) for row in rows]
    title = f"Spend with {vendor}" if vendor else "Spend on all purchases"
    tabs = [spend_tab(title, ("Purchase", "Vendor"), by_vendor, "By vendor")]
    if not vendor:
        whole = [((str(row.purchase),), row.document) for row in mine.spend_rows()]
        whole += [((f"All in {each.currency}",), each) for each in mine.spend_totals()]
        tabs.insert(0, spend_tab(title, ("Purchase",), whole, "By purchase"))
    return attachment(BytesIO(sheets.write_xlsx(*tabs)), "spend.xlsx")
