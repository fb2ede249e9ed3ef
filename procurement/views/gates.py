from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.db.prefetching import prefetch
from core.forms import ReasonForm
from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.access.comparison import judged_evidence
from procurement.forms.gates import AssignmentForm, EvidenceForm, JudgementForm, PassForm
from procurement.models import Offer, Role, Stage
from procurement.rules.gates import NUMBERS, in_words
from procurement.selectors import (
    answers,
    comparison,
    counsel,
    defaults,
    gate_holders,
    gate_reviews,
    offer_eligibility,
    red_flags,
    stale_results,
)
from procurement.services import gates
from procurement.views.counsel import own_gates


@access.admits(Role.COUNSEL)
@require_safe
def grid(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    if not purchase.has_stage(Stage.GATES):
        raise Http404
    if access.is_limited(request.user, purchase):
        return own_gates(request, purchase)
    prefetch([purchase], *offer_eligibility.PURCHASE_PREFETCH, "gate_assignments__person")
    offers = access.loaded_offers(request.user, purchase, *gate_reviews.PREFETCH, "flag_decisions")
    reviews = [gate_reviews.gate_review(offer) for offer in offers]
    unjudged = {line.gate.number for each in reviews for line in each.lines if not line.judgement}
    context = {
        "purchase": purchase,
        "may_pass": purchase.is_open and unjudged & access.judgeable_gates(request.user, purchase),
        "gates": defaults.gates(),
        "reviews": reviews,
        "rows": list(zip(*(review.lines for review in reviews), strict=True)),
        "flags": [(review.offer, red_flags.raised(review.offer)) for review in reviews],
        "undeclared": len(offer_eligibility.received(purchase)) - len(reviews),
        "assigned": {a.gate: a.person for a in purchase.gate_assignments.all()},
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "procurement/gates/grid.html", context)


@access.admits(Role.COUNSEL)
@require_form_methods
def review(request: Request, offer_id: int) -> HttpResponse:
    """One offer's ten gates, of which several can be passed at once."""
    offer = access.gated_offer(request.user, offer_id)
    if request.method == "POST":
        access.require_any_gate(request.user, offer.purchase)
    if access.is_limited(request.user, offer.purchase):
        if request.method == "POST":
            raise PermissionDenied("As counsel, you judge each gate on its own page.")
        return redirect(reverse("gates", args=[offer.purchase_id], fragment=f"offer-{offer.pk}"))
    form = PassForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            gates.pass_several(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"Passed {in_words(form.cleaned_data['gates'])}.")
            return redirect("gate_review", offer.pk)
    review, mine = _review(offer), _my_gates(request, offer)
    lines = [line for line in review.lines if line.gate.number in mine]
    stale = [line.gate.number for line in review.lines if line.stale and offer.purchase.is_open]
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "review": review,
        "measured": gate_reviews.measured(offer),
        "flags": red_flags.raised(offer),
        "may_run": offer.is_received and access.may_run(request.user, offer.purchase),
        "may_judge": bool(mine),
        "form": form,
        "passable": [line.gate.number for line in lines if not line.judgement],
        "stale": [
            {"gates": in_words(numbers), "count": len(numbers), "holders": people}
            for people, numbers in gate_holders.grouped(offer.purchase, stale).items()
        ],
    }
    return render(request, "procurement/gates/review.html", context)


@access.admits(Role.COUNSEL)
@require_form_methods
def gate(request: Request, offer_id: int, number: int) -> HttpResponse:
    """One gate of one offer, with its evidence beside the judgement."""
    if number not in NUMBERS:
        raise Http404
    judging = [number] if request.method == "POST" else []
    offer = access.gated_offer(request.user, offer_id, judging=judging)
    access.require_readable_gates(request.user, offer.purchase, [number])
    current = offer.judgements.filter(gate=number).first()
    only_uploading = "upload" in request.POST
    form = JudgementForm(None if only_uploading else posted(request), gate=number, current=current)
    # One form holds both, so that neither button loses what was meant for the other.
    upload = EvidenceForm(request.POST, request.FILES) if only_uploading or request.FILES else None
    if upload and _add_evidence(request, offer, number, upload):
        upload = None
    if only_uploading:
        form.keep(request.POST)
    elif form.is_valid() and not upload:
        with form.catching_refusals():
            judged = gates.judge(actor=request.user, offer=offer, gate=number, **form.cleaned_data)
            messages.success(request, f"{judged}.")
            left = _my_gates(request, offer) - {item.gate for item in offer.judgements.all()}
            if later := [each for each in left if each > number]:
                return redirect("gate", offer.pk, min(later))
            return redirect("gate_review", offer.pk)
    readable = access.readable_gates(request.user, offer.purchase)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "previous": max((each for each in readable if each < number), default=None),
        "next": min((each for each in readable if each > number), default=None),
        "line": _review(offer).lines[number - 1],
        "stale": stale_results.causes(offer).get(number),
        "answers": answers.offer_answers(offer, gate=number),
        "measured": gate_reviews.measured(offer).get(number),
        "may_sample": number in gate_reviews.SAMPLED
        and offer.is_received
        and access.may_run(request.user, offer.purchase),
        "may_judge": number in _my_gates(request, offer),
        "form": form,
        "upload": upload or EvidenceForm(),
    }
    if access.is_limited(request.user, offer.purchase):
        context |= {"answers": counsel.unpriced_answers(offer, number), "measured": None}
    return render(request, "procurement/gates/gate.html", context)


@access.admits(Role.COUNSEL)
@require_form_methods
def remove_evidence(request: Request, evidence_id: int) -> HttpResponse:
    evidence = judged_evidence(request.user, evidence_id)
    form = ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            gates.remove_evidence(actor=request.user, evidence=evidence, **form.cleaned_data)
            messages.success(request, f"{evidence} is removed.")
            return redirect("gate", evidence.offer_id, evidence.gate)
    context = {"purchase": evidence.offer.purchase, "evidence": evidence, "form": form}
    return render(request, "procurement/gates/remove.html", context)


@access.admits(Role.COUNSEL)
@require_POST
def reconfirm(request: Request, offer_id: int) -> HttpResponse:
    gates.reconfirm(actor=request.user, offer=access.gated_offer(request.user, offer_id))
    messages.success(request, "The results are reconfirmed.")
    return redirect("gate_review", offer_id)


@require_form_methods
def assign(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    form = AssignmentForm(posted(request), purchase=purchase)
    if form.is_valid():
        with form.catching_refusals():
            revision = form.cleaned_data.pop("revision")
            people = {int(number): person for number, person in form.cleaned_data.items()}
            gates.assign_all(
                actor=request.user, purchase=purchase, people=people, revision=revision
            )
            return redirect("gates", purchase.pk)
    return render(request, "procurement/gates/assign.html", {"purchase": purchase, "form": form})


def _add_evidence(request: Request, offer: Offer, number: int, form: EvidenceForm) -> bool:
    if form.is_valid():
        with form.catching_refusals():
            file = form.cleaned_data["file"]
            added = gates.add_evidence(actor=request.user, offer=offer, gate=number, upload=file)
            messages.success(request, f"{added} is added to gate {number}.")
            return True
    return False


def _review(offer: Offer) -> gate_reviews.GateReview:
    prefetch([offer.purchase], *offer_eligibility.PURCHASE_PREFETCH)
    prefetch([offer], *gate_reviews.PREFETCH, *red_flags.PREFETCH, *comparison.OFFER_PREFETCH)
    return gate_reviews.gate_review(offer)


def _my_gates(request: Request, offer: Offer) -> set[int]:
    if not (offer.purchase.is_open and offer.is_received):
        return set()
    return access.judgeable_gates(request.user, offer.purchase)
