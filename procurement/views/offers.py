from itertools import zip_longest

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.db.prefetching import prefetch
from core.http.requests import Request, download, posted, require_form_methods
from procurement import access, progress
from procurement.forms.offers import ContactChangeForm, VendorForm, VendorNameForm
from procurement.models import Offer, OfferRevision, Role, Stage
from procurement.models.rfp import Rfp
from procurement.rules import bids
from procurement.selectors import answers, offer_eligibility, proposals, rfp_status
from procurement.services import notices, offers, vendor_names


@require_form_methods
def listing(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    if request.method == "POST":
        access.require(request.user, purchase, Role.LEAD)
    form = VendorForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            offer = offers.add_vendor(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, f"{offer} is added.")
            return redirect("offers", purchase.pk)
    prefetch([purchase], *progress.PREFETCH)
    needs_lock = purchase.has_stage(Stage.CRITERIA) and not purchase.criteria
    may_run = access.may_run(request.user, purchase)
    context = {
        "purchase": purchase,
        "offers": access.offers(request.user, purchase),
        "form": form,
        "vendors": access.vendors(request.user),
        "rfp": Rfp.for_purchase(purchase),
        "may_run": may_run,
        "may_enter": may_run and purchase.spec and not needs_lock,
        "may_open": rfp_status.may_be_opened(purchase),
        "has_received": bool(offer_eligibility.received(purchase)),
        "needs_lock": needs_lock,
        "unanswered": len(rfp_status.unanswered_questions(purchase)),
        "cancellation_notice": notices.CANCELLED,
    }
    return render(request, "procurement/offers/list.html", context)


@require_safe
def offer(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id)
    prefetch([offer.purchase], *offer_eligibility.PURCHASE_PREFETCH)
    prefetch([offer], *offer_eligibility.OFFER_PREFETCH)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "answers": answers.offer_answers(offer),
        "verdict": offer_eligibility.offer_verdict(offer),
        "causes": offer_eligibility.eligibility(offer).causes,
        "evidence": offer.evidence.select_related("file"),
        "history": _history(offer),
        "gaps": proposals.gaps(offer),
        "answer_request": proposals.open_request(offer),
        "stale": offer_eligibility.stale_questions(offer),
        "rfp": Rfp.for_purchase(offer.purchase),
        "is_lead": access.is_lead(request.user, offer.purchase),
        "may_run": access.may_run(request.user, offer.purchase),
    }
    return render(request, "procurement/offers/offer.html", context)


def _history(offer: Offer) -> list[tuple[OfferRevision, list[tuple[str, str, str]]]]:
    """Each revision, the latest first, with what it changed."""
    revisions, bank = list(access.revisions(offer)), offer.purchase.bank
    return [
        (new, bids.differences(old.answers, new.answers, bank) if old else [])
        for new, old in zip_longest(revisions, revisions[1:])
    ]


@require_form_methods
def contact(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    saved = model_to_dict(offer, ContactChangeForm.base_fields)
    form = ContactChangeForm(posted(request), initial=saved | {"revision": offer.contact_revision})
    if form.is_valid():
        with form.catching_refusals():
            offers.set_contact(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, "The contact is saved.")
            return redirect(offer)
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, "procurement/offers/contact.html", context)


@require_form_methods
def rename(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    form = VendorNameForm(posted(request), initial={"name": str(offer)})
    if form.is_valid():
        with form.catching_refusals():
            vendor_names.correct(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"The vendor is now called {offer}.")
            return redirect(offer)
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, "procurement/offers/rename.html", context)


@require_POST
def remove(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    offers.remove_vendor(actor=request.user, offer=offer)
    messages.success(request, f"{offer} is removed.")
    return redirect("offers", offer.purchase_id)


@access.admits(Role.COUNSEL)
@require_safe
def evidence(request: Request, evidence_id: int) -> HttpResponseBase:
    return download(access.evidence(request.user, evidence_id).file)
