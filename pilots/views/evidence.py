from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.forms import ReasonForm
from core.views.http import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from pilots import access
from pilots.forms.evidence import EvaluationsForm, LoaderTimeForm
from pilots.models import Batch
from pilots.rules import tables
from pilots.rules import trials as rules
from pilots.services import evidence
from procurement.models import Role


@require_form_methods
def labels(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    sheet = SheetImport(request, tables.LABELS, tables.labels)
    if sheet.confirmed:
        with sheet.catching_refusals():
            evidence.add_label_audit(
                actor=request.user, delivery=delivery, count=sheet.result, file=sheet.file
            )
            messages.success(request, "The label audit is imported.")
            return redirect(delivery)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "sheet": sheet,
        "earlier": delivery.label_audits.last(),
    }
    return render(request, "pilots/labels.html", context)


@require_safe
def trials(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    latest = {row.batch_id: row for row in delivery.trial_sets.select_related("batch")}
    limits, whole = delivery.plan.thresholds, latest.pop(None, None)
    parts = {"All tasks": whole.results.overall, **whole.results.tasks} if whole else {}
    probes = {str(row.batch): row.results.overall for row in latest.values()}
    tasks, probed = (
        [(name, rules.arms(each), rules.delta(each, limits)) for name, each in named.items()]
        for named in (parts, probes)
    )
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "whole": whole,
        "tasks": tasks,
        "probes": probed,
        "deltas": [delta for _, _, delta in (*tasks, *probed)],
        "batches": delivery.batches.filter(state=Batch.State.LISTED),
        "may_handle": access.may_handle(request.user, delivery),
    }
    return render(request, "pilots/trials.html", context)


@require_form_methods
def import_trials(request: Request, delivery_id: int) -> HttpResponse:
    """From a sheet or from two evaluations; with `?batch=`, as a probe of that batch."""
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    number = request.GET.get("batch", "")
    if number and not (number.isdecimal() and len(number) < 9):
        raise Http404
    batch = get_object_or_404(delivery.batches, number=number) if number else None
    context: dict[str, object] = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "batch": batch,
    }
    if request.GET.get("from") == "lerobot":
        form = context["form"] = EvaluationsForm(posted(request), request.FILES or None)
        if form.is_valid():
            with form.catching_refusals():
                evidence.add_evaluations(
                    actor=request.user, delivery=delivery, batch=batch, **form.cleaned_data
                )
                return redirect("delivery_trials", delivery.pk)
        return render(request, "pilots/trials_import.html", context)
    sheet = context["sheet"] = SheetImport(request, tables.TRIALS, rules.from_table)
    if sheet.confirmed:
        with sheet.catching_refusals():
            evidence.add_trials(
                actor=request.user,
                delivery=delivery,
                trials=sheet.result,
                file=sheet.file,
                batch=batch,
            )
            return redirect("delivery_trials", delivery.pk)
    context["arms"] = rules.arms(sheet.result.overall) if sheet.is_read else None
    return render(request, "pilots/trials_import.html", context)


@require_form_methods
def loader(request: Request, delivery_id: int) -> HttpResponse:
    needed = access.HANDLERS if request.method == "POST" else ()
    delivery = access.delivery(request.user, delivery_id, *needed)
    form = LoaderTimeForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            evidence.log_loader_time(actor=request.user, delivery=delivery, **form.cleaned_data)
            messages.success(request, "The time is logged.")
            return redirect(delivery)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "form": form,
        "entries": delivery.loader_times.select_related("logged_by"),
        "may_handle": access.may_handle(request.user, delivery),
        "may_lead": access.may_lead(request.user, delivery),
    }
    return render(request, "pilots/loader.html", context)


@require_POST
def remove_loader_time(request: Request, entry_id: int) -> HttpResponse:
    entry = access.loader_time(request.user, entry_id, *access.HANDLERS)
    evidence.remove_loader_time(actor=request.user, entry=entry)
    return redirect("delivery_loader", entry.delivery_id)


@require_form_methods
def waive(request: Request, delivery_id: int, key: str) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    breach = next((each for each in delivery.inputs.breaches if each.key == key), None)
    if breach is None or breach.waiver:
        messages.warning(request, "That requirement needs no waiver now.")
        return redirect(delivery)
    form = ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            evidence.waive(
                actor=request.user, delivery=delivery, requirement=key, **form.cleaned_data
            )
            messages.success(request, "The requirement is waived.")
            return redirect(delivery)
    context = {"purchase": delivery.purchase, "delivery": delivery, "breach": breach, "form": form}
    return render(request, "pilots/waive.html", context)
