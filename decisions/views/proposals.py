from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from core.db.prefetching import prefetch
from core.forms import ReasonForm
from core.http.requests import (
    Request,
    autosaved,
    is_autosave,
    not_autosaved,
    posted,
    require_form_methods,
)
from core.templatetags.display import when
from decisions import access
from decisions.exports import keys, unprintable
from decisions.forms import ProposalForm, SignatureForm, SignerForm
from decisions.models import Decision, ProposalDraft
from decisions.rules import earlier_contracts, risks
from decisions.selectors import candidates, contract_history, decision_content, starting_terms
from decisions.services import proposals, sealing, signing
from procurement import access as purchases
from procurement.models import Purchase, Role
from procurement.selectors import comparison
from procurement.services.transactions import require_open


@require_safe
def overview(request: Request, purchase_id: int) -> HttpResponse:
    """The evidence, the proposal that waits for signatures, or the sealed record."""
    user, purchase = request.user, purchases.purchase(request.user, purchase_id)
    context: dict[str, Any] = {
        "purchase": purchase,
        "records": list(access.records(user, purchase).prefetch_related("errata__job").reverse()),
        "in_force": decision_content.record_in_force(purchase),
        "is_lead": purchases.is_lead(user, purchase),
        "may_run": purchases.may_run(user, purchase),
        "reopening": decision_content.reopening(purchase),
        "may_read": access.may_read(user, purchase),
    }
    if context["may_read"] and purchase.spec:
        context |= _decision(request, purchase)
    return render(request, "decisions/overview.html", context)


def _decision(request: Request, purchase: Purchase) -> dict[str, Any]:
    every = list(access.decisions(request.user, purchase).reverse())
    made = [each for each in every if not each.is_further_order]
    shown, change = None, ""
    if purchase.state == Purchase.State.DECIDED:
        shown = next((each for each in made if each.state == Decision.State.SEALED), None)
    elif purchase.is_open and made and made[0].is_live:
        change = decision_content.change_to_show(made[0])
        shown = None if change else made[0]
    order = next((each for each in every if each.is_live and each.is_further_order), None)
    context: dict[str, Any] = {
        "decision": shown,
        "overtaken": change,
        "latest": made[0] if made else None,
        "ended": [each for each in every if each.end_reason],
        "waiting_order": order,
        "order_overtaken": decision_content.change_since(order) if order else "",
        "contracts": list(access.contracts(request.user, purchase).order_by("offer", "-pk")),
    }
    if shown:
        basis, table = shown.content.basis, shown.content.requirements
        field = candidates.from_basis(basis, shown.order.awards)
        told = [o.pk for o in purchase.offers.prefetch_related("debriefs") if shown.is_told_to(o)]
        context |= {"may_sign": may_sign(request, shown), "debriefed": told}
        if shown.is_live:
            context |= before_signing(shown)
        else:
            # As it stands today, with the lots that have come since.
            prefetch([purchase], *comparison.PURCHASE_PREFETCH, *contract_history.PREFETCH)
            offers = purchases.offers(request.user, purchase)
            loaded = offers.prefetch_related(*comparison.OFFER_PREFETCH)
            over = [each for each in contract_history.earlier_contracts(purchase) if each.ended_on]
            table = earlier_contracts.pooled(comparison.traced_requirements(purchase, loaded), over)
            context["risks"] = shown.content.risks
    else:
        present = decision_content.CurrentPurchase(purchase)
        basis, table = present.basis, present.requirements({})
        field = candidates.from_basis(basis, offers=present.offers)
        gaps = proposals.signer_gaps(request.user, purchase)
        context |= {"blockers": present.blockers(), "signer_gaps": gaps}
    finalists = [each for each in field if each.award or each.pilot] or field[:3]
    awardable = [each for each in field if not each.blocks]
    suggested = min(awardable, key=lambda each: each.piloted.tone != "good", default=None)
    last = [each.offer for each in made[0].order.awards] if made else []
    again = [each for each in awardable if each.offer.id in last]
    requirements = candidates.narrowed(table, finalists).findings_first
    findings, others = candidates.split_by_findings(requirements)
    return context | {
        "candidates": field,
        "suggested": suggested,
        # Awarding a vendor whose pilot failed is never the default.
        "ticked": again
        or [each for each in awardable if each is suggested and each.piloted.tone != "bad"],
        "requirements": requirements if field else None,
        "findings": findings,
        "other_requirements": others,
    }


def before_signing(decision: Decision) -> dict[str, Any]:
    stated = sealing.snapshot(decision)
    return {
        "risks": stated.risks,
        "unprintable": unprintable.in_record(stated),
        "key_fault": keys.fault() if settings.SIGNING_PKCS12 else "",
    }


def _warn_of_comment(request: Request, form: SignatureForm) -> str:
    """Returns the codes that were warned of. Sending the form again with them accepts them."""
    codes = ", ".join(each.code for each in unprintable.in_text(request.POST.get("comment", "")))
    if codes and codes != request.POST.get("warned"):
        form.add_error(
            "comment",
            f"No font on the server has {codes}, so the record would print the code instead. "
            "Change your comment, or sign again to keep it.",
        )
    return codes


def may_sign(request: Request, decision: Decision) -> bool:
    held = purchases.roles(request.user, decision.purchase)
    waiting = decision.is_live and (decision.purchase.is_open or decision.is_further_order)
    return waiting and request.user in decision.awaited and Role.APPROVER in held


@require_form_methods
def propose(request: Request, purchase_id: int) -> HttpResponse:
    """For the offers in the address; with none, it proposes no award."""
    purchase = purchases.purchase(request.user, purchase_id, Role.LEAD)
    require_open(purchase)
    present = decision_content.CurrentPurchase(purchase)
    basis, warnings = present.basis, []
    offers = [offer for offer in basis.offers if str(offer.id) in request.GET.getlist("offer")]
    draft = ProposalDraft.objects.filter(purchase=purchase).first() or ProposalDraft()
    record = present.record
    form = ProposalForm(
        posted(request),
        basis=basis,
        offers=offers,
        earlier=record.decision.content.proposal if record else None,
        starting=starting_terms.by_offer(present, offers),
        contracts=present.contracts,
        typed=draft.typed | {"revision": draft.revision},
    )
    if is_autosave(request) and form.is_bound:
        if form.has_error("revision"):
            return not_autosaved(form)
        return autosaved(revision=_save_draft(request, purchase, form).revision)
    if form.is_valid():
        with form.catching_refusals():
            today = timezone.localdate()
            warnings = risks.schedule_warnings(basis, form.proposal(), present.contracts, today)
            if proposals.past_end_dates(purchase, form.proposal()):
                # That is refused, which says more than a warning.
                warnings = []
    if form.is_valid() and not is_unwarned(request, warnings):
        with form.catching_refusals(), transaction.atomic():
            _save_draft(request, purchase, form)
            decision = proposals.propose(
                actor=request.user, purchase=purchase, proposal=form.proposal()
            )
            messages.success(request, "The proposal was sent for signature.")
            return redirect(decision)
    chosen = [each for each in candidates.from_basis(basis) if each.offer in offers]
    context = {"purchase": purchase, "form": form, "chosen": chosen, "warnings": warnings}
    return render(request, "decisions/propose.html", context)


def is_unwarned(request: Request, warnings: list[str]) -> bool:
    """Whether the form must first show these warnings."""
    return bool(warnings) and request.POST.get("warned") != " ".join(warnings)


def _save_draft(request: Request, purchase: Purchase, form: ProposalForm) -> ProposalDraft:
    revision = form.cleaned_data["revision"]
    return proposals.save_draft(
        actor=request.user, purchase=purchase, typed=form.typed(), revision=revision
    )


@require_form_methods
def sign(request: Request, decision_id: int) -> HttpResponse:
    decision = access.decision_to_sign(request.user, decision_id)
    form = SignatureForm(request, initial={"content_hash": decision.content_hash})
    signed = "refuse" not in request.POST
    if not form.is_bound and (
        not may_sign(request, decision) or decision_content.change_to_show(decision)
    ):
        return redirect(decision)
    warned = _warn_of_comment(request, form) if signed else ""
    if form.is_valid():
        with form.catching_refusals():
            given = signing.answer(
                actor=request.user, decision=decision, signed=signed, **form.cleaned_data
            )
            act = "signed" if signed else "refused"
            what = "order" if decision.is_further_order else "decision"
            messages.success(request, f"You {act} the {what} on {when(given.given_at)}.")
            return redirect(decision)
    context = {
        "purchase": decision.purchase,
        "decision": decision,
        "form": form,
        "warned": warned,
        **before_signing(decision),
    }
    if not decision.is_further_order:
        context["candidates"] = candidates.from_basis(decision.content.basis, decision.order.awards)
    return render(request, "decisions/sign.html", context, status=form.status)


@require_form_methods
def withdraw(request: Request, decision_id: int) -> HttpResponse:
    decision = access.decision(request.user, decision_id, Role.LEAD)
    form = ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            proposals.withdraw(actor=request.user, decision=decision, **form.cleaned_data)
            messages.success(request, f"{decision} was withdrawn.")
            return redirect(decision)
    return render(request, "decisions/withdraw.html", {"purchase": decision.purchase, "form": form})


@require_form_methods
def replace_signer(request: Request, decision_id: int) -> HttpResponse:
    decision = access.decision(request.user, decision_id, Role.LEAD)
    form = SignerForm(posted(request), decision=decision)
    if form.is_valid():
        with form.catching_refusals():
            proposals.replace_signer(actor=request.user, decision=decision, **form.cleaned_data)
            messages.success(request, f"{form.cleaned_data['deputy']} has been asked to sign.")
            return redirect(decision)
    return render(request, "decisions/replace.html", {"purchase": decision.purchase, "form": form})


@require_form_methods
def reopen(request: Request, purchase_id: int) -> HttpResponse:
    purchase = purchases.purchase(request.user, purchase_id, Role.LEAD)
    form = ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            proposals.reopen(actor=request.user, purchase=purchase, **form.cleaned_data)
            return redirect("decision", purchase.pk)
    return render(request, "decisions/reopen.html", {"purchase": purchase, "form": form})


@require_POST
def keep_record(request: Request, purchase_id: int) -> HttpResponse:
    purchase = purchases.purchase(request.user, purchase_id, Role.LEAD)
    proposals.keep_record(actor=request.user, purchase=purchase)
    messages.success(request, "The purchase is closed again. Its record stays in force.")
    return redirect("decision", purchase.pk)
