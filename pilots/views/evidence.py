from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.forms import ReasonForm
from core.http.requests import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from pilots import access
from pilots.forms.evidence import LoaderTimeForm
from pilots.rules import audits, tables
from pilots.services import evidence
from procurement.models import Role


@require_form_methods
def labels(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    sheet = SheetImport(request, tables.LABELS, partial(evidence.read_label_audit, delivery))
    if sheet.confirmed:
        with sheet.catching_refusals():
            evidence.add_label_audit(
                actor=request.user, delivery=delivery, table=sheet.table, file=sheet.file
            )
            messages.success(request, "The label audit is imported.")
            return redirect(delivery)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "sheet": sheet,
        "fewest": audits.FEWEST_OUTSIDE,
        "earlier": delivery.label_audits.last(),
    }
    return render(request, "pilots/labels.html", context)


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
        messages.warning(request, "That requirement no longer needs a waiver.")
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
