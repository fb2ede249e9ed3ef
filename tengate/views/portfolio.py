"""For leadership: spend, hours and yield, over the purchases that a person is in."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http.requests import Request, page_of
from decisions import access
from procurement.access import admits
from procurement.models import Role, Vendor
from tengate.dashboard import spend_export, summaries
from tengate.dashboard.portfolio import Portfolio


@require_safe
def portfolio(request: Request) -> HttpResponse:
    purchases = summaries.Purchases(request.user)
    mine = Portfolio(purchases)
    pages = {
        "awards": page_of(request, mine.awards(), size=10, name="awards"),
        "vendors": page_of(request, mine.vendors(), size=20, name="vendors"),
    }
    awards = mine.read(pages["awards"])
    awarded = purchases.all().filter(pk__in=[each.purchase for each in awards])
    overviews = {each.purchase.pk: each for each in summaries.as_overviews(awarded)}
    context = {
        "has_purchases": purchases.all().exists(),
        "pages": pages,
        "spend": mine.spend(),
        "awards": [(each, overviews.get(each.purchase)) for each in awards],
        "vendors": mine.summaries(pages["vendors"]),
        **_spend(request, mine, size=10),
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
        **_spend(request, mine, vendor, size=20),
    }
    return render(request, "site/vendor.html", context)


@admits(Role.FINANCE)
@require_safe
def spend(request: Request) -> HttpResponse:
    """The portfolio's spend alone, which is all of it that finance may read."""
    mine = Portfolio(summaries.Purchases(request.user))
    return render(request, "site/spend.html", _spend(request, mine, size=50))


@admits(Role.FINANCE)
@require_safe
def sheet(request: Request) -> HttpResponseBase:
    mine = Portfolio(summaries.Purchases(request.user))
    try:
        pk = int(request.GET["vendor"]) if "vendor" in request.GET else None
    except ValueError as error:
        raise Http404 from error
    return spend_export.download(mine, mine.billing_vendor(pk))


def _spend(
    request: Request, mine: Portfolio, vendor: Vendor | None = None, *, size: int
) -> dict[str, object]:
    rows = page_of(request, mine.spend_rows(vendor), size=size, name="spend")
    return {"totals": mine.spend_totals(vendor), "rows": rows}
