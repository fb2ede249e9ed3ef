"""For leadership: spend, yield and what is waiting, over the purchases that a person is in."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http.requests import Request, page_of
from decisions import access
from tengate.dashboard import summaries
from tengate.dashboard.portfolio import Portfolio


@require_safe
def portfolio(request: Request) -> HttpResponse:
    purchases = summaries.Purchases(request.user)
    mine = Portfolio(purchases)
    pages = {
        "awards": page_of(request, mine.awards(), size=10, name="awards"),
        "waiting": page_of(request, purchases.running(), size=10, name="waiting"),
        "vendors": page_of(request, mine.vendors(), size=20, name="vendors"),
    }
    context = {
        "has_purchases": purchases.all().exists(),
        "pages": pages,
        "spend": mine.spend(),
        "awards": mine.read(pages["awards"]),
        "vendors": mine.summaries(pages["vendors"]),
        "overviews": summaries.as_overviews(pages["waiting"]),
    }
    return render(request, "site/portfolio.html", context)


@require_safe
def vendor(request: Request, vendor_id: int) -> HttpResponse:
    vendor = access.vendor(request.user, vendor_id)
    mine = Portfolio(summaries.Purchases(request.user))
    page = page_of(request, mine.of_vendor(vendor), size=20)
    context = {
        "vendor": vendor,
        "page": page,
        "dealings": mine.read(page),
        "summary": mine.summaries([vendor])[0],
    }
    return render(request, "site/vendor.html", context)
