"""A vendor's own contract annex: reading it, and acknowledging it."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_safe

from core.errors import StaleEdit
from core.http.requests import posted, require_form_methods
from pilots.exports import annex_content, annex_files
from pilots.forms.annexes import AcknowledgementForm
from pilots.models import Delivery
from pilots.rules.annex import changes
from pilots.selectors import annexes
from pilots.services import annexes as services
from procurement.models import Offer
from tengate.portal.authentication import vendor_page


def is_shown(offer: Offer) -> bool:
    """Not before the buyer has told of the award: by the annex, by a debrief or by a lot."""
    first = offer.contracts.first()
    return first is not None and (
        offer.annex_sendings.exists()
        or offer.deliveries.filter(kind=Delivery.Kind.LOT).exists()
        or offer.debriefs.filter(released_at__gte=first.starts_at).exists()
    )


def shown_status(offer: Offer) -> annexes.AnnexStatus | None:
    return annexes.status(offer) if is_shown(offer) else None


def tabs(offer: Offer) -> list[tuple[str, str]]:
    return [("portal_annex", "Contract annex")] if is_shown(offer) else []


@vendor_page
@require_form_methods
def read(request: HttpRequest, offer: Offer) -> HttpResponse:
    status = _own(offer)
    form = AcknowledgementForm(posted(request), initial={"terms_hash": status.terms_hash})
    if form.is_valid():
        with form.catching_refusals():
            try:
                row = services.acknowledge(offer=offer, **form.cleaned_data)
                messages.success(request, f"The annex is acknowledged by {row.name}.")
            except StaleEdit as error:
                # A fresh page, whose form names the annex that it shows.
                messages.error(request, error.message)
            return redirect("portal_annex", offer.link.token)
    annex = annex_content.current(status)
    earlier = status.acknowledgements[-1] if status.is_due and status.acknowledgements else None
    context = {
        "offer": offer,
        "status": status,
        "annex": annex,
        "earlier": earlier,
        "changes": changes(earlier.annex, annex) if earlier else [],
        "form": form,
    }
    return render(request, "portal/annex.html", context)


@vendor_page
@require_safe
def download(request: HttpRequest, offer: Offer, suffix: annex_files.Suffix) -> HttpResponseBase:
    return annex_files.download(_own(offer), suffix, request.GET.get("acknowledgement"))


def _own(offer: Offer) -> annexes.AnnexStatus:
    if status := shown_status(offer):
        return status
    raise Http404


patterns = [
    path("<str:token>/annex/", read, name="portal_annex"),
    path("<str:token>/annex/pdf/", download, {"suffix": "pdf"}, name="portal_annex_pdf"),
    path("<str:token>/annex/docx/", download, {"suffix": "docx"}, name="portal_annex_docx"),
]
