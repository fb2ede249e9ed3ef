"""A vendor adds the answers that the buyer has asked for."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from core.http.requests import posted, require_form_methods
from procurement.forms.proposals import MissingAnswersForm
from procurement.models import Offer
from procurement.selectors import proposals
from procurement.services import answer_requests
from tengate.portal.authentication import vendor_page


@vendor_page
@require_form_methods
def add(request: HttpRequest, offer: Offer) -> HttpResponse:
    if not (gaps := proposals.requested(offer)):
        messages.info(request, "No request for answers is waiting for you.")
        return redirect(offer.link)
    form = MissingAnswersForm(posted(request), offer=offer, gaps=gaps)
    if form.is_valid():
        with form.catching_refusals():
            answer_requests.reply(offer=offer, answers=form.answers())
            messages.success(request, "Thank you. The buyer has your answers.")
            return redirect(offer.link)
    return render(request, "portal/missing_answers.html", {"offer": offer, "form": form})


patterns = [path("<str:token>/offer/missing/", add, name="portal_missing_answers")]
