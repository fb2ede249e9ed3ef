from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.views.http import Request, download, posted, require_form_methods
from procurement import access, answers, standing
from procurement.forms.offers import EntryForm, VendorForm
from procurement.models import Role, Stage
from procurement.rules.questions import Answers
from procurement.services import offers
from procurement.services.transactions import require_open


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
    prefetch_related_objects([purchase], *standing.PREFETCH)
    context = {
        "purchase": purchase,
        "offers": access.offers(request.user, purchase),
        "form": form,
        "vendors": access.vendors(request.user),
        "may_run": access.may_run(request.user, purchase),
        "needs_lock": purchase.has_stage(Stage.CRITERIA) and not purchase.criteria,
    }
    return render(request, "procurement/offers/list.html", context)


@require_safe
def offer(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id)
    prefetch_related_objects([offer.purchase], *standing.PURCHASE_PREFETCH)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "answers": answers.of(offer),
        "verdict": standing.gate_verdict(offer),
        "evidence": offer.evidence.select_related("file"),
        "revisions": access.revisions(offer),
        "may_run": access.may_run(request.user, offer.purchase),
    }
    return render(request, "procurement/offers/offer.html", context)


@require_form_methods
def enter(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    purchase = offer.purchase
    require_open(purchase)
    offers.require_criteria_first(purchase)
    form = EntryForm(
        posted(request),
        bank=purchase.bank,
        answers=offer.answers or Answers(currency=purchase.currency),
        initial={"replaces": offer.current.number if offer.current else 0},
    )
    if form.is_valid():
        with form.catching_refusals():
            offers.enter_answers(
                actor=request.user,
                offer=offer,
                answers=form.answers(),
                replaces=form.cleaned_data["replaces"],
                reason=form.cleaned_data["reason"],
            )
            messages.success(request, f"The offer of {offer} is recorded.")
            return redirect(offer)
    context = {"purchase": purchase, "offer": offer, "form": form}
    return render(request, "procurement/offers/enter.html", context)


@require_safe
def evidence(request: Request, evidence_id: int) -> HttpResponseBase:
    return download(access.evidence(request.user, evidence_id).file)
