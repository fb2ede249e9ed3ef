"""What a vendor reads: where they stand, and the spec."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from procurement.models import Offer
from tengate.portal import door
from tengate.portal.door import vendor_page


def tabs(offer: Offer) -> list[tuple[str, str]]:
    return [("portal", "Spec")]


@vendor_page
@require_safe
def home(request: HttpRequest, offer: Offer) -> HttpResponse:
    return render(request, "portal/spec.html", {"offer": offer, "version": offer.purchase.spec})


patterns = [path("<str:token>/", home, name="portal"), *door.patterns]
