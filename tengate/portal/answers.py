"""A vendor's offer: the draft, the check before submitting, the receipt, and reconfirming."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.datastructures import MultiValueDict
from django.views.decorators.http import require_safe

from core import canonical
from core.errors import DomainError
from core.http.requests import autosaved, is_autosave, posted, require_form_methods
from procurement.access import portal
from procurement.forms.offers import AnswersForm
from procurement.forms.portal import StaleAnswersForm, SubmissionForm
from procurement.models import Offer
from procurement.models.rfp import Submission
from procurement.rules import rate_card
from procurement.rules.bids import Bid, listing
from procurement.selectors import offer_eligibility
from procurement.services import drafts, submissions
from tengate.portal import missing_answers
from tengate.portal.authentication import vendor_page


@vendor_page
@require_form_methods
def edit(request: HttpRequest, offer: Offer) -> HttpResponse:
    if offer.answers and request.method != "POST":
        listed = listing(offer.answers, offer.purchase.bank)
        return render(request, "portal/offer.html", {"offer": offer, "listed": listed})
    form = AnswersForm(posted(request), offer=offer, draft=portal.draft(offer))
    if request.method == "POST":
        change: dict[str, Any] = {"typed": form.typed(), "revision": form.counter("revision")}
        if is_autosave(request):
            return autosaved(revision=drafts.save_as_vendor(offer=offer, **change).revision)
        with form.catching_refusals():
            drafts.save_as_vendor(offer=offer, **change)
            # Even with faults: Back cannot return to a page that answered a POST.
            return redirect("portal_submit", offer.link.token)
    else:
        drafts.require_drafting(offer)
        checked, bid = _check_draft(offer)
        if portal.draft(offer) and not bid:
            form = checked
    return _edit_page(request, offer, form)


def _edit_page(request: HttpRequest, offer: Offer, form: AnswersForm) -> HttpResponse:
    context = {
        "offer": offer,
        "form": form,
        "too_late": drafts.is_drafting(offer) and submissions.too_late(offer),
        "filed": {item.question: item for item in portal.attachments(offer)},
    }
    return render(request, "portal/edit.html", context)


@vendor_page
@require_form_methods
def submit(request: HttpRequest, offer: Offer) -> HttpResponse:
    if request.method != "POST":
        drafts.require_drafting(offer)
    _, bid = _check_draft(offer)
    if bid is None:
        messages.warning(request, "Your answers need some work before they can be submitted.")
        return redirect("portal_offer", offer.link.token)
    seen = canonical.digest(bid)
    form = SubmissionForm(posted(request), initial={"seen": seen})
    if form.is_valid():
        with form.catching_refusals():
            submissions.submit(offer=offer, answers=bid.answers, **form.cleaned_data)
            return redirect("portal_receipt", offer.link.token)
    bank = offer.purchase.bank
    context = {
        "offer": offer,
        "form": form,
        "seen": seen,
        "bid": bid,
        "listed": listing(bid.answers, bank),
        "gaps": bid.answers.unanswered(bank),
        "lacking_basis": rate_card.question_lacking_basis(bank, bid.answers),
        "too_late": submissions.too_late(offer),
    }
    return render(request, "portal/submit.html", context)


def _check_draft(offer: Offer) -> tuple[AnswersForm, Bid | None]:
    """The draft as a form that names its faults, and its bid if it has none."""
    draft = portal.draft(offer)
    typed = {**draft.typed, "revision": [str(draft.revision)]} if draft else {}
    form = AnswersForm(MultiValueDict(typed), offer=offer)
    if form.is_valid():
        with form.catching_refusals():
            return form, submissions.bid(offer, form.answers())
    return form, None


def differs(offer: Offer, submission: Submission) -> bool:
    """Whether the draft has changes that were not submitted."""
    (_, bid), sent = _check_draft(offer), submission.bid
    return bid is None or (bid.answers, bid.files) != (sent.answers, sent.files)


@vendor_page
@require_safe
def receipt(request: HttpRequest, offer: Offer) -> HttpResponse:
    submission = portal.submission(offer)
    if not submission:
        raise DomainError("Nothing has been submitted under this passphrase.")
    listed = listing(submission.bid.answers, offer.purchase.bank)
    context = {"offer": offer, "submission": submission, "bid": submission.bid, "listed": listed}
    return render(request, "portal/receipt.html", context)


@vendor_page
@require_form_methods
def reconfirm(request: HttpRequest, offer: Offer) -> HttpResponse:
    stale, spec = offer_eligibility.stale_questions(offer), offer.purchase.spec
    if not (stale and spec):
        return redirect(offer.link)
    initial = {"spec_version": spec.number}
    form = StaleAnswersForm(posted(request), offer=offer, only=stale, initial=initial)
    if form.is_valid():
        with form.catching_refusals():
            version = form.cleaned_data["spec_version"]
            submissions.reconfirm(offer=offer, answers=form.answers(), spec_version=version)
            messages.success(request, "Thank you. Your answers are confirmed.")
            return redirect(offer.link)
    context = {"offer": offer, "form": form, "amendments": portal.shown_amendments(offer)}
    return render(request, "portal/reconfirm.html", context)


patterns = [
    path("<str:token>/offer/", edit, name="portal_offer"),
    path("<str:token>/offer/submit/", submit, name="portal_submit"),
    path("<str:token>/offer/receipt/", receipt, name="portal_receipt"),
    path("<str:token>/offer/reconfirm/", reconfirm, name="portal_reconfirm"),
    *missing_answers.patterns,
]
