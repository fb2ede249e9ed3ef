from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.access import comparison as compared
from procurement.forms.costs import PER, AdjustmentForm, PlanForm
from procurement.models import Role
from procurement.rules import rate_card
from procurement.selectors import costs, offer_eligibility
from procurement.services import costs as service
from procurement.services.transactions import require_open


@require_safe
def detail(request: Request, purchase_id: int) -> HttpResponse:
    """Every line of every offer's cost, what it assumes, and what it leaves out."""
    purchase = access.purchase(request.user, purchase_id)
    offers = {offer.pk: offer for offer in compared.compared_offers(request.user, purchase)}
    costings = costs.ranked(offers.values())
    ranked = [offers[costing.offer] for costing in costings]
    context = {
        "purchase": purchase,
        "costings": costings,
        "costs": [costing.cost for costing in costings],
        "offers": ranked,
        "uncounted": [(offer, costs.uncounted(offer)) for offer in ranked],
        "undeclared": len(offer_eligibility.received(purchase)) > len(offers),
        "plan": costs.plan(purchase),
        "assumed": costs.assumptions(purchase),
        "per": PER,
        "terms": [
            (offer, costing, costs.adjusted(offer), costs.risk_notes(offer))
            for offer, costing in zip(ranked, costings, strict=True)
        ],
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "procurement/costs/detail.html", context)


@require_form_methods
def assume(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    require_open(purchase)
    spec = purchase.spec.document if purchase.spec else None
    offers = access.readable_offers(request.user, purchase)
    form = PlanForm(
        posted(request),
        plan=costs.plan(purchase),
        revision=purchase.cost_plans.count(),
        currency=purchase.currency,
        quoted_in={offer.answers.currency for offer in offers if offer.answers},
        default_hours=rate_card.ordered_hours(spec),
    )
    if form.is_valid():
        with form.catching_refusals():
            revision = form.cleaned_data["revision"]
            service.save_plan(
                actor=request.user, purchase=purchase, plan=form.plan(), revision=revision
            )
            messages.success(request, "The assumptions are saved.")
            return redirect("costs", purchase.pk)
    return render(request, "procurement/costs/assume.html", {"purchase": purchase, "form": form})


@require_form_methods
def adjust(request: Request, offer_id: int) -> HttpResponse:
    offer = compared.answered_offer(request.user, offer_id, Role.LEAD)
    purchase, costing = offer.purchase, costs.offer_costing(offer)
    require_open(purchase)
    form = AdjustmentForm(
        posted(request),
        adjustment=costs.adjustment(offer),
        revision=offer.cost_adjustments.count(),
        quote=costing.quote,
        currency=purchase.currency,
    )
    if form.is_valid():
        with form.catching_refusals():
            service.adjust(
                actor=request.user,
                offer=offer,
                adjustment=form.adjustment(),
                reason=form.cleaned_data["reason"],
                revision=form.cleaned_data["revision"],
            )
            messages.success(request, f"The cost for {offer} is adjusted.")
            return redirect("costs", purchase.pk)
    context = {"purchase": purchase, "offer": offer, "cost": costing.cost, "form": form}
    return render(request, "procurement/costs/adjust.html", context)
