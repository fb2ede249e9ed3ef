"""What a vendor reads: where they stand, the spec, and the answers to vendors' questions."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_safe

from core.http.requests import posted, require_form_methods
from procurement.access import portal
from procurement.exports import spec_files
from procurement.forms.portal import AskingForm, LeavingForm
from procurement.models import Offer
from procurement.models.rfp import Rfp
from procurement.selectors import offer_eligibility, proposals
from procurement.services import clarifications, drafts, participation, submissions
from tengate.portal import answers, authentication, evidence
from tengate.portal.authentication import vendor_page


def tabs(offer: Offer) -> list[tuple[str, str]]:
    has_rfp = bool(Rfp.for_purchase(offer.purchase))
    pages = [
        ("portal", "Overview", True),
        ("portal_spec", "Spec", True),
        ("portal_offer", "Your offer", drafts.is_drafting(offer) or offer.current),
        ("portal_evidence", "Evidence", has_rfp or offer.current),
        ("portal_questions", "Questions", has_rfp),
    ]
    return [(route, label) for route, label, shown in pages if shown]


@vendor_page
@require_safe
def home(request: HttpRequest, offer: Offer) -> HttpResponse:
    purchase, is_drafting = offer.purchase, drafts.is_drafting(offer)
    submission, may_act = portal.submission(offer), purchase.is_open and offer.is_received
    amendments = portal.amendments(offer)
    context = {
        "offer": offer,
        "rfp": Rfp.for_purchase(purchase),
        "is_drafting": is_drafting,
        "too_late": submissions.too_late(offer) if is_drafting else "",
        "has_draft": bool(portal.draft(offer)),
        "submission": submission,
        "has_unsent_changes": is_drafting and submission and answers.differs(offer, submission),
        "amended_since": submission and amendments.filter(made_at__gt=submission.submitted_at),
        "amendments": portal.shown_amendments(offer),
        "stale": may_act and offer_eligibility.stale_questions(offer),
        "missing_answers": proposals.requested(offer),
        "requests": may_act and offer.evidence_requests.filter(answered_at=None).count(),
    }
    return render(request, "portal/home.html", context)


@vendor_page
@require_safe
def spec(request: HttpRequest, offer: Offer) -> HttpResponse:
    return render(request, "portal/spec.html", {"offer": offer, "version": offer.purchase.spec})


@vendor_page
@require_safe
def spec_pdf(request: HttpRequest, offer: Offer) -> HttpResponseBase:
    if not offer.purchase.spec:
        raise Http404
    return spec_files.pdf(offer.purchase.spec)


@vendor_page
@require_form_methods
def questions(request: HttpRequest, offer: Offer) -> HttpResponse:
    form = AskingForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            clarifications.ask(offer=offer, **form.cleaned_data)
            messages.success(request, "Your question is with the buyer.")
            return redirect("portal_questions", offer.link.token)
    context = {
        "offer": offer,
        "form": form,
        "may_ask": clarifications.may_ask(offer),
        "answered": portal.answered_questions(offer),
        "waiting": portal.waiting_questions(offer),
    }
    return render(request, "portal/questions.html", context)


@vendor_page
@require_form_methods
def withdraw(request: HttpRequest, offer: Offer) -> HttpResponse:
    form = LeavingForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            participation.withdraw_as_vendor(offer=offer, **form.cleaned_data)
            return redirect(offer.link)
    return render(request, "portal/withdraw.html", {"offer": offer, "form": form})


patterns = [
    path("<str:token>/", home, name="portal"),
    path("<str:token>/spec/", spec, name="portal_spec"),
    path("<str:token>/spec/pdf/", spec_pdf, name="portal_spec_pdf"),
    path("<str:token>/questions/", questions, name="portal_questions"),
    path("<str:token>/withdraw/", withdraw, name="portal_withdraw"),
    *authentication.patterns,
    *answers.patterns,
    *evidence.patterns,
]
