from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, posted, require_form_methods
from decisions import access
from decisions.forms.buying_again import FurtherOrderForm
from decisions.rules import further_orders as rules
from decisions.selectors import contract_history, decision_content
from decisions.services import further_orders
from decisions.views.proposals import before_signing, is_unwarned, may_sign
from procurement import access as purchases
from procurement.models import Role
from procurement.selectors import contracts


@require_form_methods
def propose(request: Request, offer_id: int) -> HttpResponse:
    offer = purchases.offer(request.user, offer_id, Role.LEAD)
    contract, blocker = contracts.running(offer), further_orders.blocker(offer)
    form = FurtherOrderForm(posted(request), terms=contract.terms if contract else None)
    warnings = []
    if form.is_valid():
        with form.catching_refusals():
            content = further_orders.compose(request.user, offer, form.further_order())
            warnings = content.warnings
            if not is_unwarned(request, warnings):
                made = further_orders.propose(
                    actor=request.user, offer=offer, request=content.request
                )
                messages.success(request, "The order was sent for signature.")
                return redirect(made)
    lots = contract_history.decided_lots(offer)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "form": form,
        "blocker": blocker,
        "warnings": warnings,
        "contract": contract,
        "lots": lots,
        "accepted_hours": rules.accepted_hours(lots),
    }
    return render(request, "decisions/order_more.html", context)


@require_safe
def show(request: Request, decision_id: int) -> HttpResponse:
    decision = access.further_order(request.user, decision_id)
    overtaken = decision_content.change_since(decision) if decision.is_live else ""
    context = {
        "purchase": decision.purchase,
        "decision": decision,
        "content": decision.further_order,
        "risks": decision.further_order.risks,
        "overtaken": overtaken,
        "is_lead": purchases.is_lead(request.user, decision.purchase),
    }
    if decision.is_live and not overtaken:
        context |= before_signing(decision) | {"may_sign": may_sign(request, decision)}
    return render(request, "decisions/further_order.html", context)
