"""A vendor's own debrief, once the lead has released it."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from decisions import access
from decisions.exports import printing
from decisions.models import Debrief
from procurement.models import Offer
from tengate.portal.authentication import vendor_page


def tabs(offer: Offer) -> list[tuple[str, str]]:
    return [("portal_debrief", "Debrief")] if access.released_debrief(offer) else []


@vendor_page
@require_safe
def letter(request: HttpRequest, offer: Offer) -> HttpResponse:
    return render(request, "portal/debrief.html", {"offer": offer, "debrief": _released(offer)})


@vendor_page
@require_safe
def pdf(request: HttpRequest, offer: Offer) -> HttpResponseBase:
    released = _released(offer)
    return printing.debrief(released.letter, released.released_at)


def _released(offer: Offer) -> Debrief:
    if released := access.released_debrief(offer):
        return released
    raise Http404


patterns = [
    path("<str:token>/debrief/", letter, name="portal_debrief"),
    path("<str:token>/debrief/pdf/", pdf, name="portal_debrief_pdf"),
]
