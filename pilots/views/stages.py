from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.errors import DomainError
from core.http.requests import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from pilots import access
from pilots.forms.evidence import ReturnForm
from pilots.forms.stages import AttestationForm, CountsForm, WhatIfForm
from pilots.models import Batch, BatchReturn
from pilots.rules import yield_tree
from pilots.selectors import coverage_grid, episodes
from pilots.selectors import unit_costs as breakdowns
from pilots.services import returns, stages
from procurement.models import Role


@require_safe
def breakdown(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    found, tally = breakdowns.cost_breakdown(delivery), episodes.tally(request.user, delivery)
    slices, asked = tally.slices, request.GET
    form = WhatIfForm(
        asked if "stage" in asked or "rate" in asked else None,
        initial={"stage": found.tree.worst, "rate": 95},
    )
    imagined = None
    if form.is_valid():
        imagined = found.what_if(form.cleaned_data["stage"], form.cleaned_data["rate"] / 100)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "breakdown": found,
        "grid": coverage_grid.grid(
            delivery, tally, asked.get("rows", ""), asked.get("columns", "")
        ),
        "place": yield_tree.PLACES.get(delivery.earliest_check),
        "form": form,
        "imagined": imagined,
        "slices": [
            (key, slices[key]) for key in ("operator", "rig", "site", "task") if key in slices
        ],
        "hides_tasks": slices != delivery.tally.slices,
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
            stages.count(
                actor=request.user,
                delivery=delivery,
                counts=form.counts(),
                earliest_check=form.cleaned_data["earliest_check"],
                revision=form.cleaned_data["revision"],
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
    may_return = access.may_lead(request.user, delivery) and not delivery.is_inspecting
    batches = list(delivery.batches.filter(state=Batch.State.LISTED)) if may_return else []
    returned = BatchReturn.objects.filter(batch__delivery=delivery)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "gates": [
            (gate, [batch for batch in batches if gate.faults_of(batch.number)])
            for gate in delivery.pipeline_gates
        ],
        "returned": returned.select_related("batch", "made_by"),
        "may_handle": access.may_handle(request.user, delivery),
    }
    return render(request, "pilots/pipeline.html", context)


@require_form_methods
def attest(request: Request, delivery_id: int, key: str) -> HttpResponse:
    """On a condition of a pipeline gate, or on a term of a lot's contract."""
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    condition = stages.open_to_findings(delivery).get(key)
    if condition is None:
        messages.warning(request, "That no longer needs a finding.")
        return redirect(delivery)
    is_term = any(each.key == key for each in delivery.terms)
    back = reverse("delivery" if is_term else "delivery_pipeline", args=[delivery.pk])
    form = AttestationForm(posted(request), initial={"revision": delivery.finding_revisions[key]})
    if form.is_valid():
        with form.catching_refusals():
            stages.attest(actor=request.user, delivery=delivery, condition=key, **form.cleaned_data)
            messages.success(request, "Your finding is recorded.")
            return redirect(back)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "condition": condition,
        "back": back,
        "form": form,
    }
    return render(request, "pilots/attest.html", context)


@require_form_methods
def return_batch(request: Request, batch_id: int) -> HttpResponse:
    batch = access.batch(request.user, batch_id, Role.LEAD)
    delivery, form = batch.delivery, ReturnForm(posted(request))
    try:
        gate = returns.failed_gate(batch)
    except DomainError as error:
        messages.warning(request, error.message)
        return redirect("delivery_pipeline", delivery.pk)
    if form.is_valid():
        with form.catching_refusals():
            returns.return_batch(actor=request.user, batch=batch, **form.cleaned_data)
            messages.success(request, f"{batch} is returned to {gate.returns_to}.")
            return redirect("delivery_pipeline", delivery.pk)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "batch": batch,
        "gate": gate,
        "faults": gate.faults_of(batch.number),
        "form": form,
    }
    return render(request, "pilots/batch_return.html", context)
