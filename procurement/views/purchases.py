from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.forms import ReasonForm
from core.http.requests import Request, came_from, posted, require_form_methods
from procurement import access
from procurement.forms.purchases import SettingsForm
from procurement.models import Role
from procurement.services import cancellation, purchases


@require_form_methods
def edit(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    saved = {name: getattr(purchase, name) for name in SettingsForm.base_fields}
    form = SettingsForm(posted(request), initial=saved)
    fixed = purchases.method_is_fixed(purchase)
    for name in form.fields.keys() - {"title", "revision"}:
        form.fields[name].disabled = fixed
    if form.is_valid():
        with form.catching_refusals():
            purchases.edit(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect(purchase)
    context = {"purchase": purchase, "form": form, "fixed": fixed}
    return render(request, "procurement/purchases/settings.html", context)


@require_form_methods
def cancel(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    form = ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            cancellation.cancel(actor=request.user, purchase=purchase, **form.cleaned_data)
            return redirect(purchase)
    context = {"purchase": purchase, "form": form}
    return render(request, "procurement/purchases/cancel.html", context)


@require_safe
def job(request: Request, job_id: int) -> HttpResponse:
    """The fragment that `<c-job>` polls."""
    job = access.job(request.user, job_id)
    if not job.is_pending:
        return HttpResponseClientRefresh()
    return render(request, "procurement/purchases/job.html", {"job": job})


@require_POST
def retry_job(request: Request, job_id: int) -> HttpResponse:
    job = access.job(request.user, job_id)
    purchases.retry_job(actor=request.user, job=job)
    return redirect(came_from(request) or "home")
