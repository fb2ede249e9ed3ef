"""The exceptions to a tidy RFP. Each is one form with a reason."""

from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from core.forms import Form, ReasonForm
from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.forms.rfp import AdmissionForm
from procurement.models import Offer, Role
from procurement.services import participation


@require_form_methods
def admit(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    form = AdmissionForm(posted(request), initial={"until": timezone.now() + timedelta(days=2)})
    done = f"{offer} may now submit through their link."
    return _act(request, offer, form, participation.admit_late, "admit", done)


@require_form_methods
def withdraw(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    form, done = ReasonForm(posted(request)), f"{offer} is no longer taking part."
    return _act(request, offer, form, participation.withdraw, "withdraw", done)


@require_form_methods
def reinstate(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    form, done = ReasonForm(posted(request)), f"{offer} is back in."
    return _act(request, offer, form, participation.reinstate, "reinstate", done)


def _act(
    request: Request, offer: Offer, form: Form, service: Callable[..., None], page: str, done: str
) -> HttpResponse:
    if form.is_valid():
        with form.catching_refusals():
            service(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, done)
            return redirect(offer)
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, f"procurement/offers/{page}.html", context)
