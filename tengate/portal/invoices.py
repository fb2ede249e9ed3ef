"""A vendor's own invoices: entering them, following them, and answering a query."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import URLPattern, URLResolver, include, path
from django.views.decorators.http import require_safe

from billing import access
from billing.forms.approval import AnswerForm, VoidForm
from billing.forms.entry import CreditNoteForm, EntryForm, FileForm, InvoiceForm
from billing.models import Invoice
from billing.selectors.accounts import Account, MatchedInvoice
from billing.services import approval, entry
from core.forms import Form
from core.http.requests import download, posted, require_form_methods
from pilots.models import Delivery
from procurement.models import Offer
from tengate.portal import annex
from tengate.portal.authentication import vendor_page


def tabs(offer: Offer) -> list[tuple[str, str]]:
    return [("portal_invoices", "Invoices")] if _is_shown(offer) else []


def _is_shown(offer: Offer) -> bool:
    """A contract alone does not open it, or it would tell of the award before the buyer does."""
    piloted = offer.deliveries.filter(kind=Delivery.Kind.PILOT)
    return piloted.exists() or offer.invoices.exists() or annex.is_shown(offer)


def _account(offer: Offer) -> Account:
    if not _is_shown(offer):
        raise Http404
    return access.for_vendor(offer)


@vendor_page
@require_safe
def listing(request: HttpRequest, offer: Offer) -> HttpResponse:
    context = {"offer": offer, "account": _account(offer)}
    return render(request, "portal/invoices/list.html", context)


@vendor_page
@require_form_methods
def enter(request: HttpRequest, offer: Offer) -> HttpResponse:
    form = InvoiceForm(posted(request), request.FILES, account=_account(offer))
    context = {"offer": offer, "form": form}
    return _sent(request, offer, form) or render(request, "portal/invoices/enter.html", context)


@vendor_page
@require_form_methods
def invoice(request: HttpRequest, offer: Offer, invoice_id: int) -> HttpResponse:
    found, form = _matched(offer, invoice_id), AnswerForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            approval.answer(invoice=found.invoice, **form.cleaned_data)
            return _back(request, offer, found.invoice, "Your answer is with the buyer.")
    return _page(request, "invoice", found, form)


@vendor_page
@require_form_methods
def credit(request: HttpRequest, offer: Offer, invoice_id: int) -> HttpResponse:
    found = _matched(offer, invoice_id)
    form = CreditNoteForm(posted(request), request.FILES, credited=found)
    return _sent(request, offer, form) or _page(request, "credit", found, form)


@vendor_page
@require_form_methods
def withdraw(request: HttpRequest, offer: Offer, invoice_id: int) -> HttpResponse:
    found, form = _matched(offer, invoice_id), VoidForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            approval.void(actor=None, invoice=found.invoice, **form.cleaned_data)
            return _back(request, offer, found.invoice, f"{found.invoice} is withdrawn.")
    return _page(request, "withdraw", found, form)


@vendor_page
@require_form_methods
def attach(request: HttpRequest, offer: Offer, invoice_id: int) -> HttpResponse:
    found, form = _matched(offer, invoice_id), FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_refusals():
            entry.attach(actor=None, invoice=found.invoice, upload=form.cleaned_data["file"])
            return _back(request, offer, found.invoice, "The file is added.")
    return _page(request, "attach", found, form)


@vendor_page
@require_safe
def file(request: HttpRequest, offer: Offer, invoice_id: int) -> HttpResponseBase:
    return download(access.file_of(access.vendors_invoice(offer, invoice_id)))


def _matched(offer: Offer, invoice_id: int) -> MatchedInvoice:
    return access.for_vendor(offer).matched(access.vendors_invoice(offer, invoice_id))


def _sent(request: HttpRequest, offer: Offer, form: EntryForm) -> HttpResponse | None:
    if form.is_valid():
        with form.catching_refusals():
            upload = form.cleaned_data["file"]
            made = entry.enter(actor=None, offer=offer, entry=form.entry(), upload=upload)
            return _back(request, offer, made.credits or made, f"{made} is with the buyer.")
    return None


def _back(request: HttpRequest, offer: Offer, shown: Invoice, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("portal_invoice", offer.link.token, shown.pk)


def _page(request: HttpRequest, name: str, found: MatchedInvoice, form: Form) -> HttpResponse:
    context = {
        "offer": found.invoice.offer,
        "matched": found,
        "invoice": found.invoice,
        "events": found.invoice.events.all(),
        "form": form,
    }
    return render(request, f"portal/invoices/{name}.html", context)


_of_an_invoice = [
    path("", invoice, name="portal_invoice"),
    path("file/", file, name="portal_invoice_file"),
    path("attach/", attach, name="portal_invoice_attach"),
    path("credit/", credit, name="portal_invoice_credit"),
    path("withdraw/", withdraw, name="portal_invoice_withdraw"),
]
patterns: list[URLPattern | URLResolver] = [
    path("<str:token>/invoices/", listing, name="portal_invoices"),
    path("<str:token>/invoices/new/", enter, name="portal_invoice_enter"),
    path("<str:token>/invoices/<int:invoice_id>/", include(_of_an_invoice)),
]
