from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from billing import access
from billing.forms.approval import ApprovalForm, PaymentForm, QueryForm, VoidForm
from billing.forms.entry import CreditNoteForm, EntryForm, FileForm, InvoiceForm
from billing.models import Invoice
from billing.selectors import accounts
from billing.selectors.accounts import MatchedInvoice
from billing.services import approval, entry
from core.forms import Form
from core.http.requests import Request, download, posted, require_form_methods
from procurement.access import admits
from procurement.models import Offer, Role


@admits(Role.FINANCE)
@require_form_methods
def enter(request: Request, offer_id: int) -> HttpResponse:
    account = access.account(request.user, offer_id, *access.HANDLERS)
    form = InvoiceForm(posted(request), request.FILES, account=account)
    context = {"purchase": account.offer.purchase, "offer": account.offer, "form": form}
    return _entered(request, account.offer, form) or render(request, "billing/enter.html", context)


@admits(Role.FINANCE)
@require_form_methods
def credit(request: Request, invoice_id: int) -> HttpResponse:
    found = _matched(request, invoice_id, *access.HANDLERS)
    form = CreditNoteForm(posted(request), request.FILES, credited=found)
    return _entered(request, found.invoice.offer, form) or _page(request, "credit", found, form)


@admits(Role.FINANCE)
@require_safe
def invoice(request: Request, invoice_id: int) -> HttpResponse:
    return _page(request, "invoice", _matched(request, invoice_id), Form())


@admits(Role.FINANCE)
@require_safe
def file(request: Request, invoice_id: int) -> HttpResponseBase:
    return download(access.file_of(access.invoice(request.user, invoice_id)))


@admits(Role.FINANCE)
@require_form_methods
def attach(request: Request, invoice_id: int) -> HttpResponse:
    found = _matched(request, invoice_id, *access.HANDLERS)
    form = FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_refusals():
            entry.attach(
                actor=request.user, invoice=found.invoice, upload=form.cleaned_data["file"]
            )
            messages.success(request, "The file is added.")
            return redirect(found.invoice)
    return _page(request, "attach", found, form)


@admits(Role.FINANCE)
@require_form_methods
def approve(request: Request, invoice_id: int) -> HttpResponse:
    found = _matched(request, invoice_id, *access.HANDLERS)
    form = ApprovalForm(posted(request))
    return _act(request, found, form, approval.approve) or _page(request, "invoice", found, form)


@admits(Role.FINANCE)
@require_form_methods
def pay(request: Request, invoice_id: int) -> HttpResponse:
    found = _matched(request, invoice_id, *access.HANDLERS)
    form = PaymentForm(posted(request))
    return _act(request, found, form, approval.pay) or _page(request, "invoice", found, form)


@admits(Role.FINANCE)
@require_form_methods
def query(request: Request, invoice_id: int) -> HttpResponse:
    found = _matched(request, invoice_id, *access.HANDLERS)
    form = QueryForm(posted(request), initial={"reason": "\n".join(found.problems(rounded=True))})
    return _act(request, found, form, approval.query) or _page(request, "query", found, form)


@admits(Role.FINANCE)
@require_form_methods
def void(request: Request, invoice_id: int) -> HttpResponse:
    found = _matched(request, invoice_id, *access.HANDLERS)
    form = VoidForm(posted(request))
    return _act(request, found, form, approval.void) or _page(request, "void", found, form)


def _matched(request: Request, invoice_id: int, *needed: Role) -> MatchedInvoice:
    found = access.invoice(request.user, invoice_id, *needed)
    return accounts.of_offer(found.offer).matched(found)


def _entered(request: Request, offer: Offer, form: EntryForm) -> HttpResponse | None:
    if form.is_valid():
        with form.catching_refusals():
            upload = form.cleaned_data["file"]
            made = entry.enter(actor=request.user, offer=offer, entry=form.entry(), upload=upload)
            messages.success(request, f"{made} is entered.")
            return redirect("invoice", made.credits_id or made.pk)
    return None


def _act(
    request: Request, found: MatchedInvoice, form: Form, service: Callable[..., Invoice]
) -> HttpResponse | None:
    if form.is_valid():
        with form.catching_refusals():
            changed = service(actor=request.user, invoice=found.invoice, **form.cleaned_data)
            messages.success(request, f"{changed} is {changed.state_label.lower()}.")
            return redirect(changed)
    return None


def _page(request: Request, name: str, found: MatchedInvoice, form: Form) -> HttpResponse:
    offer = found.invoice.offer
    context: dict[str, Any] = {
        "purchase": offer.purchase,
        "account": accounts.Account(offer),
        "matched": found,
        "invoice": found.invoice,
        "events": found.invoice.events.select_related("made_by"),
        "form": form,
        "approval": form if isinstance(form, ApprovalForm) else ApprovalForm(),
        "payment": form if isinstance(form, PaymentForm) else PaymentForm(),
        "may_handle": access.may_handle(request.user, offer.purchase),
    }
    return render(request, f"billing/{name}.html", context)
