from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.forms import ReasonForm
from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.models import Offer, Role
from procurement.models.rfp import Rfp, VendorLink
from procurement.services import links, notices


@require_form_methods
def link(request: Request, offer_id: int) -> HttpResponse:
    """Shows the link to copy. A POST makes or prolongs it, and mails it."""
    offer = access.offer(request.user, offer_id, Role.LEAD)
    if request.method == "POST":
        sent = links.invite(actor=request.user, offer=offer, reminder="remind" in request.POST)
        report_mail(request, [sent])
        return redirect("offer_link", offer.pk)
    link, rfp = VendorLink.for_offer(offer), Rfp.for_purchase(offer.purchase)
    context: dict[str, object] = {"purchase": offer.purchase, "offer": offer, "link": link}
    if link and link.is_live:
        context["invitation"] = notices.letter(offer, link, notices.invitation(offer)[1])
        if rfp and rfp.takes_offers and offer.state == Offer.State.AWAITED:
            text = notices.invitation(offer, reminder=True)[1]
            context["reminder"] = notices.letter(offer, link, text)
    return render(request, "procurement/rfp/link.html", context)


@require_POST
def revoke(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    links.revoke(actor=request.user, offer=offer)
    messages.success(request, f"The link for {offer} no longer works.")
    return redirect("offer_link", offer.pk)


@require_form_methods
def reset_passphrase(request: Request, offer_id: int) -> HttpResponse:
    offer = access.offer(request.user, offer_id, Role.LEAD)
    form = ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            links.reset_passphrase(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"{offer} chooses a new passphrase on their next visit.")
            return redirect("offer_link", offer.pk)
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, "procurement/rfp/reset.html", context)


def report_mail(request: HttpRequest, sent: list[VendorLink]) -> None:
    """One message for each outcome of mailing, with the vendors that it applies to."""
    for outcome in VendorLink.Mailed:
        names = ", ".join(str(link.offer) for link in sent if link.mailed == outcome)
        if names and outcome == VendorLink.Mailed.SENT:
            messages.success(request, f"Sent by mail to {names}.")
        elif names:
            messages.warning(request, f"{outcome.label}. Pass the link on yourself to {names}.")
