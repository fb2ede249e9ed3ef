from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, posted, require_form_methods
from decisions import access
from decisions.exports import printing
from decisions.forms import DebriefForm
from decisions.rules.debrief import held_back
from decisions.services import debriefs
from procurement import access as purchases
from procurement.models import Role


@require_form_methods
def write(request: Request, offer_id: int) -> HttpResponse:
    """The letter beside its form. Only the button that says so releases it."""
    needed = [Role.LEAD] if request.method == "POST" else []
    offer = access.debriefed_offer(request.user, offer_id, *needed)
    record, recorded = debriefs.source(offer)
    released = access.released_debrief(offer)
    letter = debriefs.latest(offer).letter
    initial = {"message": letter.message, "with_marks": letter.total is not None}
    form = DebriefForm(posted(request), initial=initial | {"revision": offer.debriefs.count()})
    if form.is_valid():
        with form.catching_refusals():
            revision = form.cleaned_data.pop("revision")
            if "preview" not in request.POST:
                debriefs.release(
                    actor=request.user, offer=offer, revision=revision, **form.cleaned_data
                )
                messages.success(request, f"The debrief is released to {offer}.")
                return redirect("debrief", offer.pk)
            letter = debriefs.compose(offer, **form.cleaned_data)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "form": form,
        "letter": letter,
        "released": released,
        "outdated": released and released.record_id != record.pk,
        "held_back": held_back(record.decision.content.basis, recorded),
        "is_lead": purchases.is_lead(request.user, offer.purchase),
    }
    return render(request, "decisions/debrief.html", context)


@require_safe
def pdf(request: Request, offer_id: int) -> HttpResponseBase:
    return printing.debrief(*debriefs.latest(access.debriefed_offer(request.user, offer_id)))
