from billing.models.budgets import Budget, PurchaseOrder
from billing.models.invoices import Invoice, InvoiceEvent, InvoiceLine

__all__ = ["Budget", "Invoice", "InvoiceEvent", "InvoiceLine", "PurchaseOrder"]
