"""Passing gates for several offers in one action."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from core.db.prefetching import prefetch
from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.forms.gates import PassesForm
from procurement.models import Stage
from procurement.selectors import comparison, gate_doubts, gate_reviews, offer_eligibility
from procurement.services import gates
from procurement.services.transactions import require_open
from sheets.words import count


@require_form_methods
def pass_gates(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    if not purchase.has_stage(Stage.GATES):
        raise Http404
    prefetch([purchase], *offer_eligibility.PURCHASE_PREFETCH, "gate_assignments")
    access.require_any_gate(request.user, purchase)
    require_open(purchase)
    lookups = (*gate_reviews.PREFETCH, *comparison.OFFER_PREFETCH, *gate_doubts.PREFETCH)
    offers = access.loaded_offers(request.user, purchase, *lookups, "flag_decisions")
    form = PassesForm(posted(request), offers=offers)
    if form.is_valid():
        with form.catching_refusals():
            gates.pass_for_offers(actor=request.user, **form.cleaned_data)
            passed = sum(map(len, form.cleaned_data["passes"].values()))
            messages.success(request, f"Passed {count(passed, 'gate')}.")
            return redirect("gates", purchase.pk)
    mine, ticked = access.judgeable_gates(request.user, purchase), request.POST.getlist("passes")
    columns = []
    for offer in offers:
        doubts = gate_doubts.doubts(offer)
        columns.append(
            [
                {
                    "line": line,
                    "is_open": line.gate.number in mine and not line.judgement,
                    "is_ticked": f"{offer.pk}:{line.gate.number}" in ticked,
                    "doubt": doubts.get(line.gate.number),
                }
                for line in gate_reviews.gate_review(offer).lines
            ]
        )
    rows = list(zip(*columns, strict=True))
    context = {"purchase": purchase, "form": form, "offers": offers, "rows": rows}
    return render(request, "procurement/gates/passes.html", context)
