from django.urls import include, path

from billing.views import invoices, spend

_of_an_invoice = [
    path("", invoices.invoice, name="invoice"),
    path("file/", invoices.file, name="invoice_file"),
    path("attach/", invoices.attach, name="invoice_attach"),
    path("approve/", invoices.approve, name="invoice_approve"),
    path("query/", invoices.query, name="invoice_query"),
    path("pay/", invoices.pay, name="invoice_pay"),
    path("void/", invoices.void, name="invoice_void"),
    path("credit/", invoices.credit, name="invoice_credit"),
]
urlpatterns = [
    path("purchases/<int:purchase_id>/invoices/", spend.invoices, name="invoices"),
    path("purchases/<int:purchase_id>/invoices/sheet/", spend.sheet, name="spend_sheet"),
    path("purchases/<int:purchase_id>/invoices/budget/", spend.budget, name="budget"),
    path("offers/<int:offer_id>/invoices/new/", invoices.enter, name="invoice_enter"),
    path("offers/<int:offer_id>/purchase-order/", spend.purchase_order, name="purchase_order"),
    path("invoices/<int:invoice_id>/", include(_of_an_invoice)),
]
