from datetime import timedelta

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.access import rfp as rfp_access
from procurement.forms.rfp import (
    ClarificationForm,
    EvidenceRequestForm,
    ExtensionForm,
    IssueForm,
    VendorListForm,
    gate_choices,
)
from procurement.models import Offer, Role, Stage
from procurement.models.rfp import Rfp
from procurement.rules import vendor_list
from procurement.rules.gates import Result
from procurement.services import clarifications, evidence_requests, rfps, vendor_lists
from procurement.views.links import report_mail
from sheets.words import count

USUAL_TIME = timedelta(days=14)


@require_form_methods
def add_vendors(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    form = VendorListForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            listed = vendor_list.parse(form.cleaned_data["vendors"])
            added = vendor_lists.add(actor=request.user, purchase=purchase, vendors=listed)
            messages.success(request, f"Added {count(len(added), 'vendor')}.")
            return redirect("offers", purchase.pk)
    return render(request, "procurement/rfp/vendors.html", {"purchase": purchase, "form": form})


@require_form_methods
def issue(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    if Rfp.for_purchase(purchase):
        return redirect("offers", purchase.pk)
    usual = (timezone.localtime() + USUAL_TIME).replace(hour=17, minute=0)
    form = IssueForm(posted(request), initial={"deadline": usual})
    if form.is_valid():
        with form.catching_refusals():
            sent = rfps.issue(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, "The RFP is issued.")
            report_mail(request, sent)
            return redirect("offers", purchase.pk)
    invited = access.offers(request.user, purchase).filter(state=Offer.State.AWAITED)
    context = {
        "purchase": purchase,
        "form": form,
        "invited": invited,
        "has_gates": purchase.has_stage(Stage.GATES),
    }
    return render(request, "procurement/rfp/issue.html", context)


@require_form_methods
def extend(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    rfp = rfps.require_sealed(purchase)
    later = max(rfp.deadline, timezone.now()) + timedelta(days=7)
    form = ExtensionForm(posted(request), initial={"deadline": later})
    if form.is_valid():
        with form.catching_refusals():
            rfps.extend(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, "The deadline is extended, and every vendor's page says so.")
            return redirect("offers", purchase.pk)
    return render(request, "procurement/rfp/extend.html", {"purchase": purchase, "form": form})


@require_form_methods
def open_offers(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    if request.method == "POST":
        rfps.open_offers(actor=request.user, purchase=purchase)
        messages.success(request, "The offers are open.")
        return redirect("offers", purchase.pk)
    rfps.require_sealed(purchase)
    rfps.require_openable(purchase)
    context = {"purchase": purchase, "offers": access.offers(request.user, purchase)}
    return render(request, "procurement/rfp/open.html", context)


@require_safe
def questions(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    context = {
        "purchase": purchase,
        "questions": rfp_access.clarifications(request.user, purchase),
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "procurement/rfp/questions.html", context)


@require_form_methods
def answer(request: Request, clarification_id: int) -> HttpResponse:
    asked = rfp_access.clarification_to_answer(request.user, clarification_id)
    purchase = asked.offer.purchase
    form = ClarificationForm(posted(request), initial={"wording": asked.question})
    if form.is_valid():
        with form.catching_refusals():
            clarifications.answer(actor=request.user, clarification=asked, **form.cleaned_data)
            messages.success(request, "Every vendor can now read the answer.")
            return redirect("clarifications", purchase.pk)
    context = {"purchase": purchase, "asked": asked, "form": form}
    return render(request, "procurement/rfp/answer.html", context)


@require_POST
def set_aside(request: Request, clarification_id: int) -> HttpResponse:
    asked = rfp_access.clarification_to_answer(request.user, clarification_id)
    clarifications.set_aside(actor=request.user, clarification=asked)
    messages.success(request, "The question is set aside, and its vendor can see that.")
    return redirect("clarifications", asked.offer.purchase_id)


@access.admits(Role.COUNSEL)
@require_form_methods
def request_evidence(request: Request, offer_id: int) -> HttpResponse:
    offer = rfp_access.offer_to_ask(request.user, offer_id)
    lacking = offer.judgements.filter(result__in=[Result.OUTSTANDING, Result.PARTIAL])
    ticked = request.GET.getlist("gate") or [str(item.gate) for item in lacking]
    form = EvidenceRequestForm(posted(request), initial={"gates": ticked})
    mine = access.judgeable_gates(request.user, offer.purchase)
    form.set_choices("gates", [choice for choice in gate_choices() if choice[0] in mine])
    if form.is_valid():
        with form.catching_refusals():
            link = evidence_requests.request(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"{offer} can see the request on their page.")
            sent = link.mailed == link.Mailed.SENT
            if sent or access.is_lead(request.user, offer.purchase):
                report_mail(request, [link])
                return redirect("gate_review" if sent else "offer_link", offer.pk)
            messages.warning(
                request, f"{link.get_mailed_display()}. A lead is asked to pass it on."
            )
            return redirect("gate_review", offer.pk)
    context = {"purchase": offer.purchase, "offer": offer, "form": form}
    return render(request, "procurement/rfp/request.html", context)
