from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request
from pilots.access import annexes as access
from pilots.exports import annex_content, annex_files
from pilots.services import annexes
from procurement import access as procurement_access
from procurement.models import Role
from procurement.models.rfp import VendorLink


@require_safe
def annex(request: Request, offer_id: int) -> HttpResponse:
    status = access.annex(request.user, offer_id)
    purchase = status.offer.purchase
    is_lead = procurement_access.is_lead(request.user, purchase)
    context = {
        "purchase": purchase,
        "offer": status.offer,
        "status": status,
        "annex": annex_content.current(status),
        "is_lead": is_lead,
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
        "link": VendorLink.for_offer(status.offer) if is_lead else None,
    }
    return render(request, "pilots/annex/page.html", context)


@require_POST
def send(request: Request, offer_id: int) -> HttpResponse:
    offer = access.annex(request.user, offer_id, Role.LEAD).offer
    annexes.send(actor=request.user, offer=offer)
    messages.success(request, f"{offer} can read and acknowledge the annex through their link.")
    return redirect("annex", offer.pk)


@require_safe
def download(request: Request, offer_id: int, suffix: annex_files.Suffix) -> HttpResponseBase:
    status = access.annex(request.user, offer_id)
    return annex_files.download(status, suffix, request.GET.get("acknowledgement"))
