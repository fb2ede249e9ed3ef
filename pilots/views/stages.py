from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.views.http import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from pilots import access
from pilots import breakdown as breakdowns
from pilots.forms.stages import AttestationForm, CountsForm, WhatIfForm
from pilots.rules import yield_tree
from pilots.rules.pipeline import CONDITIONS
from pilots.services import stages


@require_safe
def breakdown(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    found, slices = breakdowns.of(delivery), delivery.tally.slices
    form = WhatIfForm(request.GET or None, initial={"stage": found.tree.worst, "rate": 95})
    imagined = None
    if form.is_valid():
        imagined = found.what_if(form.cleaned_data["stage"], form.cleaned_data["rate"] / 100)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "breakdown": found,
        "place": yield_tree.PLACES.get(delivery.earliest_check),
        "form": form,
        "imagined": imagined,
        "slices": [
            (key, slices[key]) for key in ("operator", "rig", "site", "task") if key in slices
        ],
        "threshold": delivery.plan.thresholds.usable_yield,
        "may_handle": access.may_handle(request.user, delivery),
    }
    return render(request, "pilots/breakdown.html", context)


@require_form_methods
def counts(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    form = CountsForm(posted(request), delivery=delivery)
    if form.is_valid():
        with form.catching_refusals():
            place = form.cleaned_data["earliest_check"]
            stages.count(
                actor=request.user, delivery=delivery, counts=form.counts(), earliest_check=place
            )
            return redirect("delivery_breakdown", delivery.pk)
    context = {"purchase": delivery.purchase, "delivery": delivery, "form": form}
    return render(request, "pilots/counts.html", context)


@require_form_methods
def import_counts(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    sheet = SheetImport(request, yield_tree.COLUMNS, yield_tree.counts)
    if sheet.confirmed:
        with sheet.catching_refusals():
            stages.count(actor=request.user, delivery=delivery, counts=sheet.result)
            return redirect("delivery_breakdown", delivery.pk)
    context = {"purchase": delivery.purchase, "delivery": delivery, "sheet": sheet}
    return render(request, "pilots/counts.html", context)


@require_safe
def pipeline(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "may_handle": access.may_handle(request.user, delivery),
    }
    return render(request, "pilots/pipeline.html", context)


@require_form_methods
def attest(request: Request, delivery_id: int, key: str) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    if key not in CONDITIONS:
        raise Http404
    form = AttestationForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            stages.attest(actor=request.user, delivery=delivery, condition=key, **form.cleaned_data)
            messages.success(request, "Your finding is recorded.")
            return redirect("delivery_pipeline", delivery.pk)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "condition": CONDITIONS[key],
        "form": form,
    }
    return render(request, "pilots/attest.html", context)
