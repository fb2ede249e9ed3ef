"""The buyer enters an offer: by typing it, from the vendor's workbook, or by reconfirming it."""

from itertools import groupby

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, autosaved, is_autosave, posted, require_form_methods
from core.views.sheet_import import SheetImport
from procurement import access
from procurement.access.proposals import attached
from procurement.access.rfp import buyers_draft
from procurement.exports import workbooks
from procurement.forms.offers import CircumstancesForm, EntryForm
from procurement.forms.proposals import ProposalForm
from procurement.forms.rfp import ReconfirmationForm
from procurement.models import Offer, Role
from procurement.rules import bids, workbook
from procurement.selectors import answers, offer_eligibility, proposals
from procurement.services import drafts, offers
from procurement.services.transactions import require_open


@require_form_methods
def enter(request: Request, offer_id: int) -> HttpResponse:
    offer = _enterable(request, offer_id)
    draft = buyers_draft(offer)
    form = EntryForm(posted(request), files=request.FILES or None, offer=offer, draft=draft)
    if form.is_bound and is_autosave(request):
        counters = {name: form.counter(name) for name in ("revision", "replaces")}
        draft = drafts.save_as_buyer(
            actor=request.user, offer=offer, typed=form.typed(), **counters
        )
        return autosaved(revision=draft.revision)
    if form.is_valid():
        with form.catching_refusals():
            offers.enter_with_files(
                actor=request.user,
                offer=offer,
                answers=form.answers(),
                uploads=form.uploads(),
                tiers=form.accepted_tiers(),
                **form.circumstances(),
            )
            return _recorded(request, offer)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "form": form,
        "draft": draft,
        "following": _next_awaited(offer),
        "stale": offer_eligibility.stale_questions(offer),
    }
    return render(request, "procurement/offers/enter.html", context | _beside(request, offer))


def _beside(request: Request, offer: Offer) -> dict[str, object]:
    """The attached file that was asked for, or else the latest, with what it suggests."""
    files = list(attached(offer).defer("content"))
    if not files:
        return {"attach_form": ProposalForm()}
    shown = next((item for item in files if str(item.pk) == request.GET.get("file")), files[-1])
    reading, blocks = proposals.reading(shown), list(enumerate(shown.contents.blocks))
    suggested = [*reading.suggestions, *proposals.worded_answers(shown)]
    tables = groupby(blocks, lambda pair: pair[1].table)
    return {
        "files": files,
        "shown": shown,
        "reading": reading,
        "lines": proposals.lines(shown, suggested, reading.currency),
        "conflicts": [proposals.lines(shown, items, "") for items in reading.conflicts.values()],
        "pages": range(1, shown.contents.pages + 1),
        "passages": [(table, list(rows)) for table, rows in tables],
        "price_table": shown.mapping.table
        if shown.mapping
        else any(b.table for _, b in blocks) and 1,
    }


@require_POST
def discard_draft(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    drafts.discard_as_buyer(actor=request.user, offer=offer)
    return redirect("offer_enter", offer.pk)


@require_safe
def export_workbook(request: Request, purchase_id: int) -> HttpResponseBase:
    return workbooks.export(access.purchase(request.user, purchase_id))


@require_form_methods
def import_workbook(request: Request, offer_id: int) -> HttpResponse:
    offer = _enterable(request, offer_id)
    purchase = offer.purchase
    settled = {name.removeprefix("answer:"): value for name, value in request.POST.dict().items()}
    sheet = SheetImport(
        request, workbook.COLUMNS, lambda table: workbooks.answers_in(table, purchase, settled)
    )
    form = CircumstancesForm(request.POST if sheet.confirmed else None).suit(offer)
    if form.is_valid():
        with form.catching_refusals():
            offers.import_workbook(
                actor=request.user,
                offer=offer,
                file=sheet.file,
                answers=sheet.result,
                **form.circumstances(),
            )
            return _recorded(request, offer)
    listed = bids.listing(sheet.result, purchase.bank) if sheet.is_read else []
    context = {"purchase": purchase, "offer": offer, "sheet": sheet, "form": form, "listed": listed}
    return render(request, "procurement/offers/import.html", context)


@require_form_methods
def reconfirm(request: Request, offer_id: int) -> HttpResponse:
    offer = _enterable(request, offer_id)
    form = ReconfirmationForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            offers.reconfirm(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"The answers from {offer} are reconfirmed.")
            return redirect(offer)
    stale = [answer for answer in answers.offer_answers(offer) if answer.stale]
    context = {"purchase": offer.purchase, "offer": offer, "form": form, "stale": stale}
    return render(request, "procurement/offers/reconfirm.html", context)


def _enterable(request: Request, offer_id: int) -> Offer:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    require_open(offer.purchase)
    offers.require_enterable(offer)
    return offer


def _recorded(request: Request, offer: Offer) -> HttpResponse:
    messages.success(request, f"The offer from {offer} is recorded.")
    if "then_next" in request.POST and (following := _next_awaited(offer)):
        return redirect("offer_enter", following.pk)
    return redirect(offer)


def _next_awaited(offer: Offer) -> Offer | None:
    return offer.purchase.offers.filter(state=Offer.State.AWAITED).exclude(pk=offer.pk).first()
