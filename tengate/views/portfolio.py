"""For leadership: spend, yield and what is waiting, over the purchases that a person is in."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.views.http import Request
from decisions import access, dealings
from decisions.rules import track_record
from procurement.access import purchases
from procurement.models import Purchase
from tengate.overview import overviews


@require_safe
def portfolio(request: Request) -> HttpResponse:
    mine = list(purchases(request.user))
    found = dealings.of(request.user, mine)
    running = overviews(each for each in mine if each.state != Purchase.State.CANCELLED)
    context = {
        "has_purchases": bool(mine),
        "spend": track_record.spend(found),
        "awards": [each for each in found if each.award],
        "vendors": track_record.vendors(found),
        "overviews": [each for each in running if each.purchase.is_open or each.steps],
    }
    return render(request, "site/portfolio.html", context)


@require_safe
def vendor(request: Request, vendor_id: int) -> HttpResponse:
    vendor = access.vendor(request.user, vendor_id)
    found = dealings.of_vendor(request.user, vendor)
    context = {"vendor": vendor, "dealings": found, "summary": track_record.vendors(found)[0]}
    return render(request, "site/vendor.html", context)
