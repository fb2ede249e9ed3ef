from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.documents import plain
from core.http.requests import Request, posted, require_form_methods
from procurement.access import may_run
from procurement.models import Role, Stage
from scorecards import access
from scorecards.exports import workbook
from scorecards.forms.rounds import ShortlistForm
from scorecards.forms.rubrics import WhatIfForm
from scorecards.rules import report as reports
from scorecards.selectors import ranking, results
from scorecards.services import shortlist


@require_form_methods
def show(request: Request, purchase_id: int) -> HttpResponse:
    """The ranking, from which a lead posts the shortlist."""
    needed = [Role.LEAD] if request.method == "POST" else []
    purchase = access.purchase(request.user, purchase_id, *needed)
    access.require_all_declared(request.user, purchase)
    rubric = results.rubric_of(results.load(purchase))
    report = ranking.report(purchase, rubric, is_loaded=True) if rubric else None
    offers = report.offers if report else []
    known = {offer.pk: offer for offer in purchase.offers.all()}
    eligible = [known[item.offer] for item in offers if item.rank or item.shortlisted]
    form = ShortlistForm(posted(request), offers=eligible, revision=purchase.shortlist_revision)
    if form.is_valid():
        with form.catching_refusals():
            shortlist.choose(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, "The shortlist is saved.")
            return redirect("ranking", purchase.pk)
    scored = [item for item in offers if item.lines]
    context = {
        "purchase": purchase,
        "report": report,
        "ranked": [item for item in offers if item.rank],
        "disqualified": [item for item in offers if item.disqualified],
        "pending": [item for item in offers if not (item.rank or item.disqualified)],
        "scored": scored,
        # The fewest that show every contribution exactly, so that the points line up.
        "places": max(
            (len(plain(x.contribution).partition(".")[2]) for o in scored for x in o.lines),
            default=0,
        ),
        "rows": [
            (c, [o.lines[i] for o in scored]) for i, c in enumerate(rubric.scored if rubric else [])
        ],
        "form": form,
        "may_shortlist": eligible and may_run(request.user, purchase),
        "has_pilot": purchase.has_stage(Stage.PILOT),
    }
    return render(request, "scorecards/ranking.html", context)


@require_safe
def what_if(request: Request, purchase_id: int) -> HttpResponse:
    """The weights travel in the address, so nothing is stored and a view can be shared."""
    purchase = results.load(access.purchase(request.user, purchase_id))
    access.require_all_declared(request.user, purchase)
    rubric, offers = access.rubric(purchase), ranking.scored_offers(purchase)
    form = WhatIfForm(request.GET or None, rubric=rubric)
    lines = [] if form.is_bound else reports.what_if(rubric, offers, {})
    if form.is_valid():
        with form.catching_refusals():
            lines = reports.what_if(rubric, offers, form.weights)
    context = {"purchase": purchase, "form": form, "lines": lines}
    return render(request, "scorecards/what_if.html", context)


@require_safe
def export(request: Request, purchase_id: int) -> HttpResponseBase:
    purchase = access.purchase(request.user, purchase_id)
    access.require_all_declared(request.user, purchase)
    return workbook.download(purchase, access.rubric(purchase))
