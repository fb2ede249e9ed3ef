from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, download, posted, require_form_methods
from decisions import access
from decisions.forms.buying_again import RepeatForm
from decisions.services import repeat_purchases
from procurement import access as purchases
from procurement.forms.gates import PassForm
from procurement.models import Role
from procurement.rules.gates import in_words
from procurement.selectors import defaults
from sheets.words import count


@require_form_methods
def start(request: Request, purchase_id: int) -> HttpResponse:
    earlier = purchases.purchase(request.user, purchase_id, Role.LEAD)
    form = RepeatForm(posted(request), earlier=earlier)
    if form.is_valid():
        with form.catching_refusals():
            made = repeat_purchases.start(actor=request.user, earlier=earlier, **form.cleaned_data)
            messages.success(
                request,
                f"The purchase is started, with the spec, questions and criteria of “{earlier}”. "
                f"It has {count(made.offers.count(), 'vendor')} and "
                f"{count(len(made.team), 'team member')}. "
                "Check the spec's hours and dates, then publish it.",
            )
            return redirect(made)
    return render(request, "decisions/repeat.html", {"purchase": earlier, "form": form})


@purchases.admits(Role.COUNSEL)
@require_form_methods
def earlier_gates(request: Request, offer_id: int) -> HttpResponse:
    offer = purchases.gated_offer(request.user, offer_id)
    purchase, form = offer.purchase, PassForm(posted(request))
    if form.is_bound:
        purchases.require_any_gate(request.user, purchase)
    if form.is_valid():
        with form.catching_refusals():
            repeat_purchases.reconfirm(actor=request.user, offer=offer, **form.cleaned_data)
            messages.success(request, f"Reconfirmed {in_words(form.cleaned_data['gates'])}.")
            return redirect("gate_review", offer.pk)
    judged = {each.gate: each for each in offer.judgements.all()}
    may_judge = purchase.is_open and offer.is_received
    mine = purchases.judgeable_gates(request.user, purchase) if may_judge else set()
    earlier = list(access.earlier_judgements(request.user, offer))
    context = {
        "purchase": purchase,
        "offer": offer,
        "form": form,
        "earlier": earlier,
        "titles": {gate.number: gate.title for gate in defaults.gates()},
        "judged": judged,
        "open_gates": mine.intersection(each.gate for each in earlier) - set(judged),
    }
    return render(request, "decisions/earlier_gates.html", context)


@purchases.admits(Role.COUNSEL)
@require_safe
def earlier_evidence(request: Request, earlier_evidence_id: int) -> HttpResponseBase:
    return download(access.earlier_evidence(request.user, earlier_evidence_id))
