from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, posted, require_form_methods
from pilots import access
from pilots.exports import vendor_report
from pilots.forms.evidence import GateEvidenceForm
from pilots.services import reports
from procurement import access as procurement_access
from procurement.models import Role, Stage


@require_form_methods
def report(request: Request, delivery_id: int) -> HttpResponse:
    needed = [Role.LEAD] if request.method == "POST" else []
    delivery = access.delivery(request.user, delivery_id, *needed)
    purchase, form = delivery.purchase, GateEvidenceForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            reports.add_as_evidence(actor=request.user, delivery=delivery, **form.cleaned_data)
            messages.success(request, "The report is added as evidence.")
            return redirect("gate_review", delivery.offer_id)
    is_lead = procurement_access.is_lead(request.user, purchase)
    context = {
        "purchase": purchase,
        "delivery": delivery,
        "form": form,
        "is_lead": is_lead,
        "may_add": is_lead and purchase.is_open and purchase.has_stage(Stage.GATES),
    }
    return render(request, "pilots/report.html", context)


@require_safe
def as_pdf(request: Request, delivery_id: int) -> FileResponse:
    return vendor_report.download(access.delivery(request.user, delivery_id), "pdf")


@require_safe
def as_sheet(request: Request, delivery_id: int) -> FileResponse:
    return vendor_report.download(access.delivery(request.user, delivery_id), "xlsx")


@require_POST
def share(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    reports.share(actor=request.user, delivery=delivery)
    return redirect("delivery_report", delivery.pk)
