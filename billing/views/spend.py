from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from billing import access
from billing.exports import spend_sheet
from billing.forms.budgets import BudgetForm, PurchaseOrderForm
from billing.models import Budget
from billing.selectors import spend
from billing.services import budgets
from core.http.requests import Request, posted, require_form_methods
from procurement.access import admits
from procurement.models import Role


@admits(Role.FINANCE)
@require_safe
def invoices(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    context = {
        "purchase": purchase,
        "spend": spend.of_purchase(purchase),
        "may_handle": access.may_handle(request.user, purchase),
    }
    return render(request, "billing/invoices.html", context)


@admits(Role.FINANCE)
@require_safe
def sheet(request: Request, purchase_id: int) -> HttpResponseBase:
    return spend_sheet.download(spend.of_purchase(access.purchase(request.user, purchase_id)))


@admits(Role.FINANCE)
@require_form_methods
def budget(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, *access.HANDLERS)
    form = BudgetForm(posted(request), budget=Budget.of(purchase))
    if form.is_valid():
        with form.catching_refusals():
            budgets.set_budget(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, "The budget is saved.")
            return redirect("invoices", purchase.pk)
    return render(request, "billing/budget.html", {"purchase": purchase, "form": form})


@admits(Role.FINANCE)
@require_form_methods
def purchase_order(request: Request, offer_id: int) -> HttpResponse:
    account = access.account(request.user, offer_id, *access.HANDLERS)
    offer, form = account.offer, PurchaseOrderForm(posted(request), account=account)
    if form.is_valid():
        with form.catching_refusals():
            budgets.set_purchase_order(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"The purchase order for {offer} is saved.")
            return redirect("invoices", offer.purchase_id)
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, "billing/purchase_order.html", context)
