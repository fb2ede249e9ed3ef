"""What a vendor's own machines use: the program, the acceptance file and `tengate send`."""

from io import BytesIO
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST, require_safe
from rest_framework import serializers

from core.errors import DomainError
from core.http.requests import attachment
from pilots import access
from pilots.api.batches import UploadInput
from pilots.exports import acceptance_files
from pilots.models import Batch, Delivery
from pilots.services import batches
from procurement.models import Offer
from tengate.portal import annex, uploads, wheel
from tengate.portal.authentication import vendor_page


class SendingInput(UploadInput):
    size = serializers.IntegerField(min_value=1)
    files = serializers.IntegerField(min_value=1)
    sha256 = serializers.RegexField(r"^[0-9a-f]{64}$")
    resume_key = serializers.RegexField(r"^[0-9a-f]{64}$")


def taking_recordings(offer: Offer) -> list[Delivery]:
    found = offer.deliveries.filter(state=Delivery.State.OPEN).defer("urdf", "report")
    return [each for each in found if each.is_open and not each.self_reported]


def _next_lot(offer: Offer) -> Delivery | None:
    """A rig records before the buyer opens the lot, and needs its acceptance file by then."""
    status = annex.shown_status(offer)
    return status.lot if status and status.is_running else None


@vendor_page
@require_safe
def instructions(request: HttpRequest, offer: Offer) -> HttpResponse:
    deliveries = taking_recordings(offer)
    if not any(each.is_lot for each in deliveries) and (coming := _next_lot(offer)):
        deliveries.append(coming)
    context = {
        "offer": offer,
        "deliveries": [(d, acceptance_files.file_name(d)) for d in deliveries],
        "wheel": wheel.file_name(),
        "link": offer.link.url,
        "limit": settings.MAX_VENDOR_BYTES,
        "most_files": settings.MAX_DELIVERY_FILES,
    }
    return render(request, "portal/command_line.html", context)


@vendor_page
@require_safe
def program(request: HttpRequest, offer: Offer) -> HttpResponseBase:
    return attachment(BytesIO(wheel.build()), wheel.file_name())


@vendor_page
@require_safe
def acceptance(request: HttpRequest, offer: Offer, kind: str, number: int) -> HttpResponseBase:
    if (coming := _next_lot(offer)) and (coming.kind, coming.number) == (kind, number):
        return acceptance_files.download(coming)
    return acceptance_files.download(access.for_vendor(offer, kind, number))


@vendor_page
@require_safe
def open_deliveries(request: HttpRequest, offer: Offer) -> JsonResponse:
    def described(each: Delivery) -> dict[str, Any]:
        url = reverse("portal_sending", args=[offer.link.token, each.kind, each.number])
        return {"name": f"{each.kind}-{each.number}", "title": each.title, "url": url}

    deliveries = [described(each) for each in taking_recordings(offer)]
    return JsonResponse({"deliveries": deliveries, "piece_bytes": batches.PIECE_BYTES})


@vendor_page
@require_POST
def announce(request: HttpRequest, offer: Offer, kind: str, number: int) -> JsonResponse:
    delivery = access.for_vendor(offer, kind, number)

    def start() -> Batch:
        body = SendingInput(data=uploads.json_body(request))
        if not body.is_valid():
            raise DomainError(f"Give a valid {', '.join(body.errors)}.")
        return batches.start_sending(delivery=delivery, **body.validated_data)

    return uploads.reply(start)


_delivery = "<str:token>/deliveries/<slug:kind>/<int:number>"
patterns: list[URLPattern] = [
    path("<str:token>/deliveries/command-line/", instructions, name="portal_command_line"),
    path("<str:token>/deliveries/command-line/wheel/", program, name="portal_wheel"),
    path("<str:token>/deliveries/open/", open_deliveries, name="portal_open_deliveries"),
    path(f"{_delivery}/acceptance/", acceptance, name="portal_acceptance"),
    path(f"{_delivery}/sending/", announce, name="portal_sending"),
]
