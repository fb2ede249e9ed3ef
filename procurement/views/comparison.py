from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http.requests import Request
from procurement import access
from procurement.access.comparison import compared_offers
from procurement.exports import comparison_sheet
from procurement.selectors import comparison, costs, offer_eligibility


@require_safe
def page(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    offers = compared_offers(request.user, purchase)
    followed = [offer for offer in offers if comparison.is_followed(offer)]
    costings = {costing.offer: costing for costing in costs.ranked(offers)}
    context = {
        "purchase": purchase,
        "columns": [
            (
                offer,
                costings[offer.pk].cost,
                offer_eligibility.eligibility(offer),
                costs.uncounted(offer),
            )
            for offer in offers
        ],
        "claims": comparison.traced_requirements(purchase, offers),
        "followed": comparison.traced_requirements(purchase, followed) if followed else None,
        "undeclared": len(offer_eligibility.received(purchase)) > len(offers),
    }
    return render(request, "procurement/comparison/page.html", context)


@require_safe
def workbook(request: Request, purchase_id: int) -> HttpResponseBase:
    purchase = access.purchase(request.user, purchase_id)
    return comparison_sheet.download(purchase, compared_offers(request.user, purchase))
