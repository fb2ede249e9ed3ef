from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, posted, require_form_methods
from decisions import access
from decisions.exports import printing
from decisions.forms import DebriefForm
from decisions.rules.debrief import doubtful_words, held_back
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
    is_lead = purchases.is_lead(request.user, offer.purchase)
    # A lead reads what the button would send, and others what the vendor has.
    letter = debriefs.draft(offer) if is_lead else debriefs.latest(offer).letter
    initial = {"message": letter.message, "with_marks": letter.total is not None}
    drawn_from = {"revision": offer.debriefs.count(), "record": record.pk}
    form = DebriefForm(posted(request), initial=initial | drawn_from)
    basis = record.decision.content.basis
    form.ask_about(doubtful_words(request.POST.get("message", letter.message), basis, recorded))
    if form.is_valid():
        with form.catching_refusals():
            read = {name: form.cleaned_data.pop(name) for name in drawn_from}
            if read["record"] not in (None, record.pk):
                # The page now shows the new letter, so the next press may send it.
                form.data = request.POST.copy()
                form.data["record"] = str(record.pk)
            letter = debriefs.compose(offer, **form.cleaned_data)
            if "preview" not in request.POST:
                debriefs.release(actor=request.user, offer=offer, **read, **form.cleaned_data)
                messages.success(request, f"The debrief is released to {offer}.")
                return redirect("debrief", offer.pk)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "form": form,
        "letter": letter,
        "released": released,
        "outdated": debriefs.is_outdated(offer),
        "held_back": held_back(basis, recorded),
        "is_lead": is_lead,
    }
    return render(request, "decisions/debrief.html", context)


@require_safe
def pdf(request: Request, offer_id: int) -> HttpResponseBase:
    return printing.debrief(*debriefs.latest(access.debriefed_offer(request.user, offer_id)))
