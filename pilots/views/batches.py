from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from core.http.requests import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from inspection.reports.not_inspected import unread_rows
from pilots import access
from pilots.forms.locations import LocationForm
from pilots.rules import tables
from pilots.selectors import inspection_status
from pilots.services import batches


@sensitive_post_parameters("token")
@require_form_methods
def data(request: Request, delivery_id: int) -> HttpResponse:
    needed = access.HANDLERS if request.method == "POST" else ()
    delivery = access.delivery(request.user, delivery_id, *needed)
    form = LocationForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            batches.add_location(actor=request.user, delivery=delivery, **form.cleaned_data)
            return redirect(delivery)
    inspection = inspection_status.status_for_page(delivery)
    profile = delivery.profile
    is_regrouped = profile.get("clip_grouping", "auto") != "auto" or profile.get("clip_previews")
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "batches": delivery.batches.select_related("added_by", "returned"),
        "form": form,
        "limit": settings.MAX_DELIVERY_BYTES,
        "report": delivery.report,
        "unread": unread_rows(delivery.report.get("facts", {})),
        "has_clips": "video" in delivery.report.get("format", "") or is_regrouped,
        "inspection": inspection,
        "may_handle": access.may_handle(request.user, delivery),
        "may_lead": access.may_lead(request.user, delivery),
    }
    return render(request, "pilots/data.html", context)


@require_form_methods
def sheet(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    sheet = SheetImport(request, tables.EPISODES, batches.reported_episodes)
    if sheet.confirmed:
        with sheet.catching_refusals():
            batches.add_sheet(
                actor=request.user, delivery=delivery, episodes=sheet.result, file=sheet.file
            )
            return redirect(delivery)
    context = {"purchase": delivery.purchase, "delivery": delivery, "sheet": sheet}
    return render(request, "pilots/qa_sheet.html", context)


@require_POST
def discard(request: Request, batch_id: int) -> HttpResponse:
    batch = access.batch(request.user, batch_id, *access.HANDLERS)
    batches.discard(actor=request.user, batch=batch)
    messages.success(request, f"{batch.name} is discarded.")
    return redirect("delivery_data", batch.delivery_id)
