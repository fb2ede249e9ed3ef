"""What waits for me, my purchases, and where one of them stands."""

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core import access as core_access
from core.db.prefetching import prefetch
from core.http.requests import Request, page_of
from decisions import access as decisions_access
from procurement import access
from procurement.models import Role
from procurement.progress.steps import State
from tengate.dashboard import delivery_report, own_pages, summaries

OPEN_PURCHASES_SHOWN = 10


class SearchForm(forms.Form):
    search = forms.CharField(label="Title", required=False, max_length=200)


@access.admits(Role.FINANCE, Role.COUNSEL)
@require_safe
def home(request: Request) -> HttpResponse:
    mine = summaries.Purchases(request.user)
    still_open = mine.all().filter(is_open=True)[:OPEN_PURCHASES_SHOWN]
    context = {
        "waiting": page_of(request, mine.waiting(), size=20),
        "overviews": own_pages.listed(request.user, still_open),
        "alone": request.user.is_admin and core_access.people(request.user).count() == 1,
    }
    return render(request, "site/home.html", context)


@access.admits(Role.FINANCE, Role.COUNSEL)
@require_safe
def purchases(request: Request) -> HttpResponse:
    found, search = summaries.Purchases(request.user).all(), SearchForm(request.GET)
    if search.is_valid() and (words := search.cleaned_data["search"]):
        found = found.filter(purchase__title__icontains=words)
    page = page_of(request, found, size=20)
    context = {"page": page, "overviews": own_pages.listed(request.user, page), "search": search}
    return render(request, "site/purchases.html", context)


@access.admits(Role.FINANCE, Role.COUNSEL)
@require_safe
def purchase(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    if access.is_limited(request.user, purchase):
        if pages := own_pages.side_bar(request.user, purchase):
            return redirect(pages[0][0], purchase.pk)
        return render(request, "site/nothing_yours.html", {"purchase": purchase})
    overview = summaries.current(purchase)
    is_awarded = overview.delivery.state in (State.ACTIVE, State.DONE)
    has_report = is_awarded and decisions_access.may_read(request.user, purchase)
    context = {
        "report": delivery_report.of_purchase(purchase) if has_report else None,
        "purchase": prefetch([purchase], "created_by")[0],
        "overview": overview,
        "first_of_mine": next((s for s in overview.steps if request.user in s.holders), None),
        "entries": access.entries(request.user, purchase)[:6],
        "may_run": access.may_run(request.user, purchase),
        "is_lead": access.is_lead(request.user, purchase),
    }
    return render(request, "site/overview.html", context)


@require_safe
def overview_pdf(request: Request, purchase_id: int) -> HttpResponseBase:
    purchase = access.purchase(request.user, purchase_id)
    decisions_access.require_reader(request.user, purchase)
    return delivery_report.download(purchase)
