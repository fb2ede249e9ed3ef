"""A vendor's files: those that go with the offer, and those that the buyer asks for later."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from core.errors import DomainError
from core.http.requests import download, posted, require_form_methods
from procurement.access import portal
from procurement.forms.portal import AttachmentForm, ReplyForm
from procurement.models import Evidence, Offer
from procurement.models.rfp import Attachment
from procurement.selectors import defaults, rfp_status
from procurement.services import drafts, evidence_requests, submissions
from tengate.portal.authentication import vendor_page


@vendor_page
@require_form_methods
def listing(request: HttpRequest, offer: Offer) -> HttpResponse:
    purchase = offer.purchase
    initial = {"place": request.GET.get("for")}
    form = AttachmentForm(
        posted(request), request.FILES or None, purchase=purchase, initial=initial
    )
    if form.is_valid():
        _attach_each(request, offer, form)
        return redirect("portal_evidence", offer.link.token)
    files: list[Evidence | Attachment] = [
        *(portal.sent_evidence(offer) if offer.current else portal.attachments(offer))
    ]
    context = {
        "offer": offer,
        "form": form,
        "is_drafting": drafts.is_drafting(offer),
        "gates": [
            (gate, level, [file for file in files if file.gate == gate.number])
            for gate, level in rfp_status.gates(purchase)
        ],
        "others": [file for file in files if not file.gate],
        "unsent": portal.unsent_attachments(offer) if offer.current else [],
        "requests": offer.evidence_requests.all(),
        "limit": settings.MAX_EVIDENCE_BYTES,
    }
    return render(request, "portal/evidence.html", context)


def _attach_each(request: HttpRequest, offer: Offer, form: AttachmentForm) -> None:
    """A file that is refused is named, and does not hold up the others."""
    destination = form.destination()
    for upload in form.cleaned_data["uploads"]:
        try:
            submissions.attach(offer=offer, upload=upload, **destination)
        except DomainError as error:
            messages.warning(request, f"{upload.name} was left out. {error.message}")
        else:
            messages.success(request, f"{upload.name} is attached to your draft.")


@vendor_page
@require_safe
def attachment(request: HttpRequest, offer: Offer, attachment_id: UUID) -> HttpResponseBase:
    return download(portal.attachment(offer, attachment_id).file)


@vendor_page
@require_POST
def detach(request: HttpRequest, offer: Offer, attachment_id: UUID) -> HttpResponse:
    attached = portal.attachment(offer, attachment_id)
    submissions.detach(offer=offer, attachment=attached)
    messages.success(request, f"{attached} is removed from your draft.")
    return redirect("portal_evidence", offer.link.token)


@vendor_page
@require_form_methods
def reply(request: HttpRequest, offer: Offer, number: int) -> HttpResponse:
    asked = portal.latest_request(offer, number)
    if not asked:
        return redirect("portal_evidence", offer.link.token)
    form = ReplyForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_refusals():
            evidence_requests.reply(offer=offer, gate=number, **form.cleaned_data)
            messages.success(request, f"Your reply on gate {number} is with the buyer.")
            return redirect("portal_evidence", offer.link.token)
    context = {"offer": offer, "form": form, "asked": asked, "gate": defaults.gates()[number - 1]}
    return render(request, "portal/reply.html", context)


patterns = [
    path("<str:token>/evidence/", listing, name="portal_evidence"),
    path("<str:token>/evidence/gate/<int:number>/", reply, name="portal_reply"),
    path("<str:token>/evidence/<uuid:attachment_id>/", attachment, name="portal_attachment"),
    path("<str:token>/evidence/<uuid:attachment_id>/remove/", detach, name="portal_detach"),
]
