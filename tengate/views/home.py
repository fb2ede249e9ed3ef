"""What waits for me, my purchases, and where one of them stands."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core import access as core_access
from core.views.http import Request, page_of
from procurement import access
from procurement.models import Purchase
from tengate.overview import overviews

OPEN_PURCHASES_SHOWN = 10


@require_safe
def home(request: Request) -> HttpResponse:
    mine = overviews(access.purchases(request.user).exclude(state=Purchase.State.CANCELLED))
    context = {
        "waiting": [
            (overview, item.stage, step)
            for overview in mine
            for item in overview.stages
            for step in item.steps
            if request.user in step.holders
        ],
        "overviews": [item for item in mine if item.purchase.is_open][:OPEN_PURCHASES_SHOWN],
        "alone": request.user.is_admin and core_access.people(request.user).count() == 1,
    }
    return render(request, "site/home.html", context)


@require_safe
def purchases(request: Request) -> HttpResponse:
    page = page_of(request, access.purchases(request.user), size=20)
    return render(request, "site/purchases.html", {"page": page, "overviews": overviews(page)})


@require_safe
def purchase(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    [overview] = overviews([purchase])
    context = {
        "purchase": purchase,
        "overview": overview,
        "first_of_mine": next((s for s in overview.steps if request.user in s.holders), None),
        "entries": access.entries(request.user, purchase)[:6],
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "site/overview.html", context)
