"""A vendor's own deliveries: sending batches, and reading the reports that were shared."""

from typing import Literal

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, URLResolver, include, path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.errors import DomainError
from pilots import access
from pilots.api.batches import PieceQuery, UploadInput
from pilots.exports import vendor_report
from pilots.models import Batch, Delivery
from pilots.selectors import inspection_status
from pilots.services import batches
from procurement.models import Offer
from tengate.portal import annex, command_line, uploads
from tengate.portal.authentication import vendor_page


def tabs(offer: Offer) -> list[tuple[str, str]]:
    has_page = offer.deliveries.exists() or annex.is_shown(offer)
    return [("portal_deliveries", "Deliveries")] if has_page else []


@vendor_page
@require_safe
def deliveries(request: HttpRequest, offer: Offer) -> HttpResponse:
    found = offer.deliveries.prefetch_related("batches__returned").order_by("-pk")
    context = {
        "offer": offer,
        "deliveries": found,
        # The cause of a failure may name a path on the server, so the vendor is told only that.
        "failing": {
            each.pk: failed
            for each in found
            if each.is_open and (failed := inspection_status.status(each).failed_batches)
        },
        "limit": settings.MAX_DELIVERY_BYTES,
    }
    return render(request, "portal/deliveries.html", context)


@vendor_page
@require_POST
def announce(request: HttpRequest, offer: Offer, kind: str, number: int) -> JsonResponse:
    delivery = access.for_vendor(offer, kind, number)

    def start() -> Batch:
        body = UploadInput(data=uploads.json_body(request))
        if not body.is_valid():
            raise DomainError("Give the file's name and size.")
        return batches.start_upload(actor=None, delivery=delivery, **body.validated_data)

    return uploads.reply(start)


@vendor_page
@require_http_methods(["GET", "HEAD", "PUT"])
def content(request: HttpRequest, offer: Offer, kind: str, number: int, batch: int) -> JsonResponse:
    own = _own_batch(access.for_vendor(offer, kind, number), batch)

    def receive() -> Batch:
        query = PieceQuery(data=request.GET)
        if not query.is_valid():
            raise DomainError("Give the offset at which this piece starts.")
        return batches.receive(actor=None, batch=own, content=request, **query.validated_data)

    return uploads.reply(receive if request.method == "PUT" else lambda: own)


@vendor_page
@require_POST
def discard(request: HttpRequest, offer: Offer, kind: str, number: int, batch: int) -> HttpResponse:
    batches.discard(actor=None, batch=_own_batch(access.for_vendor(offer, kind, number), batch))
    return redirect("portal_deliveries", offer.link.token)


@vendor_page
@require_safe
def report(
    request: HttpRequest, offer: Offer, kind: str, number: int, suffix: Literal["pdf", "xlsx"]
) -> HttpResponseBase:
    delivery = access.for_vendor(offer, kind, number)
    if not delivery.shared:
        raise Http404
    return vendor_report.download(delivery, suffix)


def _own_batch(delivery: Delivery, number: int) -> Batch:
    return get_object_or_404(delivery.batches.all(), number=number, added_by=None)


_of_a_delivery = [
    path("batches/", announce, name="portal_batches"),
    path("batches/<int:batch>/", content, name="portal_batch"),
    path("batches/<int:batch>/discard/", discard, name="portal_batch_discard"),
    path("report/pdf/", report, {"suffix": "pdf"}, name="portal_report_pdf"),
    path("report/sheet/", report, {"suffix": "xlsx"}, name="portal_report_sheet"),
]
patterns: list[URLPattern | URLResolver] = [
    path("<str:token>/deliveries/", deliveries, name="portal_deliveries"),
    path("<str:token>/deliveries/<slug:kind>/<int:number>/", include(_of_a_delivery)),
    *command_line.patterns,
]
