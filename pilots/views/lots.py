from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, posted, require_form_methods
from pilots import access
from pilots.forms.evidence import EndContractForm, LotDecisionForm
from pilots.selectors import annexes, orders
from pilots.services import lots as services
from procurement import access as procurement_access
from procurement.models import Role


@require_safe
def lots(request: Request, purchase_id: int) -> HttpResponse:
    purchase = procurement_access.purchase(request.user, purchase_id)
    lookups: tuple[str, ...] = (*orders.PREFETCH, *annexes.PREFETCH)
    offers = access.awarded_offers(request.user, purchase).prefetch_related(*lookups)
    context = {
        "purchase": purchase,
        "orders": [orders.offer_order(offer) for offer in offers],
        "is_lead": procurement_access.is_lead(request.user, purchase),
    }
    return render(request, "pilots/lots.html", context)


@require_POST
def open_lot(request: Request, offer_id: int) -> HttpResponse:
    offer = procurement_access.offer(request.user, offer_id, Role.LEAD)
    is_replacement = "replacement" in request.POST
    lot = services.open_lot(actor=request.user, offer=offer, is_replacement=is_replacement)
    messages.success(request, f"{lot.title} is open, on the contract’s terms.")
    return redirect("delivery_data", lot.pk)


@require_POST
def mark_replacement(request: Request, delivery_id: int) -> HttpResponse:
    lot = access.delivery(request.user, delivery_id, Role.LEAD)
    is_replacement = "replacement" in request.POST
    services.mark_replacement(actor=request.user, lot=lot, is_replacement=is_replacement)
    kind = "a replacement for hours owed" if is_replacement else "no longer a replacement"
    messages.success(request, f"{lot.title} is {kind}.")
    return redirect(lot)


@require_form_methods
def decide(request: Request, delivery_id: int) -> HttpResponse:
    lot = access.delivery(request.user, delivery_id, Role.LEAD)
    if not (lot.is_lot and lot.is_open):
        messages.warning(request, "Only an open lot can be accepted or sent back.")
        return redirect(lot)
    suggested = {"pass": "yes", "fail": "no"}.get(lot.verdict)
    form = LotDecisionForm(posted(request), initial={"accept": suggested})
    if form.is_valid():
        with form.catching_refusals():
            services.decide(actor=request.user, lot=lot, **form.cleaned_data)
            messages.success(request, f"{lot.as_subject} is {lot.get_state_display().lower()}.")
            return redirect("lots", lot.purchase.pk)
    context = {
        "purchase": lot.purchase,
        "delivery": lot,
        "account": orders.account(lot),
        "form": form,
        "may_handle": access.may_handle(request.user, lot),
    }
    return render(request, "pilots/lot_decision.html", context)


@require_form_methods
def end_contract(request: Request, offer_id: int) -> HttpResponse:
    offer = procurement_access.offer(request.user, offer_id, Role.LEAD)
    form = EndContractForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            services.end_contract(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"The contract with {offer} has ended.")
            return redirect("lots", offer.purchase_id)
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, "pilots/contract_end.html", context)
