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
from tengate.dashboard import delivery_report, own_pages, summaries, vendor_table


class SearchForm(forms.Form):
    search = forms.CharField(label="Title or vendor", required=False, max_length=200)
    show = forms.ChoiceField(
        required=False, choices={"": "All", "running": "In progress", "finished": "Finished"}
    )


@access.admits(Role.FINANCE, Role.COUNSEL)
@require_safe
def home(request: Request) -> HttpResponse:
    mine = summaries.Purchases(request.user)
    waiting = page_of(request, mine.waiting().order_by("priority", "-purchase_id", "pk"), size=20)
    context = {
        "waiting": waiting,
        "has_purchases": bool(waiting) or mine.all().exists(),
        "alone": request.user.is_admin and core_access.people(request.user).count() == 1,
    }
    return render(request, "site/home.html", context)


@access.admits(Role.FINANCE, Role.COUNSEL)
@require_safe
def purchases(request: Request) -> HttpResponse:
    mine, search = summaries.Purchases(request.user), SearchForm(request.GET)
    wanted = search.cleaned_data if search.is_valid() else {}
    lists = {"": mine.all, "running": mine.running, "finished": mine.finished}
    found = lists[wanted.get("show", "")]()
    if words := wanted.get("search"):
        found = found.filter(mine.matching(words))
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
    may_read = decisions_access.may_read(request.user, purchase)
    has_report = is_awarded and may_read
    vendors = [] if has_report else vendor_table.rows(purchase, with_results=may_read)
    context = {
        "report": delivery_report.of_purchase(purchase) if has_report else None,
        "purchase": prefetch([purchase], "created_by")[0],
        "overview": overview,
        "my_roles": [role.label for role in Role if role in access.roles(request.user, purchase)],
        "my_steps": [step for step in overview.steps if request.user in step.holders],
        "other_steps": [step for step in overview.steps if request.user not in step.holders],
        "vendors": vendors,
        "may_read": may_read,
        "columns": vendor_table.columns(vendors),
        "entries": access.entries(request.user, purchase)[:4],
        "may_run": access.may_run(request.user, purchase),
        "is_lead": access.is_lead(request.user, purchase),
    }
    return render(request, "site/overview.html", context)


@require_safe
def overview_pdf(request: Request, purchase_id: int) -> HttpResponseBase:
    purchase = access.purchase(request.user, purchase_id)
    decisions_access.require_reader(request.user, purchase)
    return delivery_report.download(purchase)
