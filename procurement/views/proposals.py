"""A vendor's own file: attaching it, its pages, its price table, and asking for what it lacks."""

from contextlib import suppress

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.errors import DomainError
from core.http.requests import Request, download, posted, require_form_methods
from procurement import access
from procurement.access import proposals as attached
from procurement.exports import proposal_pages
from procurement.forms.proposals import PriceMappingForm, ProposalForm
from procurement.models import Role, VendorLink
from procurement.rules.proposals import price_sheet
from procurement.selectors import proposals as readings
from procurement.services import answer_requests, proposals
from procurement.views.links import report_mail


@require_form_methods
def attach(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    form = ProposalForm(posted(request), files=request.FILES or None)
    if form.is_valid():
        with form.catching_refusals():
            return redirect(proposals.attach(actor=request.user, offer=offer, **form.cleaned_data))
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, "procurement/offers/attach.html", context)


@require_safe
def original(request: Request, proposal_id: int) -> HttpResponseBase:
    return download(attached.proposal(request.user, proposal_id).file)


@require_safe
def page(request: Request, proposal_id: int, number: int) -> HttpResponseBase:
    return proposal_pages.picture(attached.proposal(request.user, proposal_id), number)


@require_POST
def remove(request: Request, proposal_id: int) -> HttpResponse:
    proposal = attached.proposal(request.user, proposal_id)
    proposals.remove(actor=request.user, proposal=proposal)
    messages.success(request, f"{proposal} is removed.")
    return redirect("offer_enter", proposal.offer_id)


@require_form_methods
def prices(request: Request, proposal_id: int, number: int) -> HttpResponse:
    proposal = attached.proposal(request.user, proposal_id)
    blocks, purchase, words = (
        proposal.contents.blocks,
        proposal.offer.purchase,
        readings.vocabulary(),
    )
    tables, mapping, found = price_sheet.tables(blocks), proposal.mapping, None
    if number not in tables:
        raise DomainError(f"{proposal} has no table {number}.")
    if not mapping or mapping.table != number:
        mapping = price_sheet.guess(blocks, number, words)
    form = PriceMappingForm(posted(request), proposal=proposal, start=mapping)
    if form.is_valid():
        with form.catching_refusals():
            found = price_sheet.read(blocks, form.mapping(), purchase.bank, words)
            if "preview" not in request.POST:
                proposals.map_prices(actor=request.user, proposal=proposal, mapping=form.mapping())
                return redirect(proposal)
    elif not form.is_bound:
        with suppress(DomainError):
            found = price_sheet.read(blocks, mapping, purchase.bank, words)
    labels = {part.key: part.label for part in purchase.bank.parts}
    context = {
        "purchase": purchase,
        "proposal": proposal,
        "form": form,
        "tables": {n: rows[0][1].part or f"Table {n}" for n, rows in tables.items()},
        "found": found,
        "read_as": {n: labels.get(key, "") for n, key in found.rows.items()} if found else {},
        "conflicts": found and [labels[key] for key in found.reading.conflicts],
        "lines": found
        and readings.lines(proposal, found.reading.suggestions, found.reading.currency),
    }
    return render(request, "procurement/offers/prices.html", context)


@require_POST
def request_answers(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    answer_requests.request(actor=request.user, offer=offer)
    link = VendorLink.objects.get(offer=offer)
    report_mail(request, [link])
    return redirect(offer) if link.mailed == link.Mailed.SENT else redirect("offer_link", offer.pk)
