from django.urls import include, path

from billing.api import invoices, spend

_of_a_purchase = [
    path("", invoices.Invoices.as_view(), name="invoices"),
    path("spend/", spend.Spend.as_view(), name="spend"),
    path("sheet/", spend.Sheet.as_view(), name="spend_sheet"),
    path("budget/", spend.PurchaseBudget.as_view(), name="budget"),
]
_of_an_offer = [
    path("", invoices.OfferInvoices.as_view(), name="offer_invoices"),
    path("unbilled/", invoices.UnbilledLines.as_view(), name="unbilled_lines"),
    path("purchase-order/", spend.OfferPurchaseOrder.as_view(), name="purchase_order"),
]
_of_an_invoice = [
    path("", invoices.OneInvoice.as_view(), name="invoice"),
    path("file/", invoices.InvoiceFile.as_view(), name="invoice_file"),
    path("attachment/", invoices.Attachment.as_view(), name="invoice_attachment"),
    path("approval/", invoices.Approval.as_view(), name="invoice_approval"),
    path("query/", invoices.InvoiceQuery.as_view(), name="invoice_query"),
    path("payment/", invoices.Payment.as_view(), name="invoice_payment"),
    path("void/", invoices.Void.as_view(), name="invoice_void"),
]
urlpatterns = [
    path("purchases/<int:purchase_id>/invoices/", include(_of_a_purchase)),
    path("offers/<int:offer_id>/invoices/", include(_of_an_offer)),
    path("invoices/<int:invoice_id>/", include(_of_an_invoice)),
]
