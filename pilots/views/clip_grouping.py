from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http.requests import Request, posted, require_form_methods
from pilots import access
from pilots.forms.clip_grouping import ClipGroupingForm
from pilots.services import clip_grouping
from procurement.models import Role


@require_form_methods
def regroup(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    form = ClipGroupingForm(posted(request), delivery=delivery)
    if form.is_valid():
        with form.catching_refusals():
            clip_grouping.regroup(actor=request.user, delivery=delivery, **form.arguments())
            messages.success(request, "The clips will be listed and inspected again.")
            return redirect(delivery)
    context = {"purchase": delivery.purchase, "delivery": delivery, "form": form}
    return render(request, "pilots/clip_grouping.html", context)
