from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.db.prefetching import prefetch
from core.http.requests import (
    Request,
    autosaved,
    is_autosave,
    not_autosaved,
    posted,
    require_form_methods,
)
from procurement.models import Purchase
from procurement.selectors import costs
from scorecards import access
from scorecards.forms.marks import AgreementForm
from scorecards.forms.rounds import DeadlockForm
from scorecards.rules import marks, totals
from scorecards.selectors import agreement_drafts, mark_evidence, results
from scorecards.selectors.results import Result
from scorecards.services import reconciliation


@require_form_methods
def reconcile(request: Request, offer_id: int) -> HttpResponse:
    result = access.result(request.user, offer_id)
    offer = result.offer
    if request.method == "POST":
        access.require_decider(request.user, result)
    may_decide = access.may_decide(request.user, result)
    lines = result.by_gap
    mine = [line for line in lines if may_decide and (result.referral or not line.ruled_by)]
    draft = agreement_drafts.draft_of(result)
    form = AgreementForm(posted(request), lines=mine, fingerprint=result.fingerprint, draft=draft)
    if form.is_bound and is_autosave(request):
        if not form.is_valid():
            return not_autosaved(form)
        return autosaved(revision=_save_draft(request, result, form, form.typed()))
    if form.is_valid():
        with form.catching_refusals():
            return _save(request, result, form)
    prefetch([offer.purchase], *costs.PURCHASE_PREFETCH)
    prefetch([offer], *mark_evidence.PREFETCH)
    rows = [
        {
            "line": line,
            "fields": form.fields_of(line),
            "grounds": None
            if line.carries_over
            else mark_evidence.evidence_for(offer, result.rubric, line.criterion),
        }
        for line in lines
    ]
    agreed = {line.criterion.key: line.agreed for line in lines if line.agreed is not None}
    context = {
        "purchase": offer.purchase,
        "result": result,
        "rubric": result.rubric,
        "form": form,
        "differing": [row for row in rows if row["grounds"]],
        "equal": [row for row in rows if not row["grounds"]],
        "total": None if result.unsettled else totals.total(result.rubric.weights, agreed),
        "knock_outs": totals.knock_outs(result.rubric, agreed),
        "agreement": marks.agreement(line.marks for line in lines),
        "may_decide": may_decide,
        "drafted": [
            line.criterion.name
            for line in mine
            if any(field.name in draft.typed for field in form.fields_of(line).values())
        ],
        "must_declare": offer.purchase.is_open
        and request.user in result.deciders
        and not result.is_declared_by(request.user),
        "may_refer": offer.purchase.is_open
        and result.is_due
        and request.user in result.reconcilers,
    }
    return render(request, "scorecards/reconcile.html", context)


@require_form_methods
def deadlock(request: Request, offer_id: int) -> HttpResponse:
    result = access.result(request.user, offer_id)
    access.require_reconciler(request.user, result)
    form = DeadlockForm(posted(request), referees=reconciliation.referees(result))
    if form.is_valid():
        with form.catching_refusals():
            reconciliation.refer(actor=request.user, offer=result.offer, **form.cleaned_data)
            referee = form.cleaned_data["referee"]
            messages.success(request, f"{referee} has been asked to settle the marks.")
            return redirect("reconcile", offer_id)
    context = {"purchase": result.offer.purchase, "offer": result.offer, "form": form}
    return render(request, "scorecards/deadlock.html", context)


def _save_draft(
    request: Request, result: Result, form: AgreementForm, typed: dict[str, str]
) -> int:
    return reconciliation.save_draft(
        actor=request.user, offer=result.offer, typed=typed, revision=form.cleaned_data["revision"]
    )


@transaction.atomic
def _save(request: Request, result: Result, form: AgreementForm) -> HttpResponse:
    actor, offer = request.user, result.offer
    _save_draft(request, result, form, {})
    if "discard" in request.POST:
        messages.success(request, "The draft is discarded.")
        return redirect("reconcile", offer.pk)
    seen = form.cleaned_data["fingerprint"]
    changed = reconciliation.agree(
        actor=actor, offer=offer, marks=form.settlements(), fingerprint=seen
    )
    if "refer" in request.POST:
        if changed:
            messages.success(request, "What you had typed is saved.")
        return redirect("deadlock", offer.pk)
    if "confirm" not in request.POST:
        messages.success(request, "Saved.")
        return redirect("reconcile", offer.pk)
    # The purchase is still locked, so these are the marks that were on the page.
    fingerprint = access.result(actor, offer.pk).fingerprint
    reconciliation.confirm(actor=actor, offer=offer, fingerprint=fingerprint)
    messages.success(request, f"You have confirmed the marks for {offer}.")
    return _onwards(request, offer.purchase)


def _onwards(request: Request, purchase: Purchase) -> HttpResponse:
    due = [result for result in results.of_purchase(results.loaded(purchase)) if result.is_due]
    for result in due:
        if result.is_open and request.user in result.awaited:
            return redirect("reconcile", result.offer.pk)
    return redirect("scoring" if due else "ranking", purchase.pk)
