from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, page_of, posted, require_form_methods
from inspection.export import card
from pilots.access import HANDLERS
from procurement import access as procurement_access
from procurement.models import Offer, Purchase, Role
from training import access
from training.exports import set_files
from training.forms.sets import GroupForm, SetForm
from training.models import TrainingSet
from training.selectors import sets, withdrawals
from training.services import sets as services


def offer_context(request: Request, offer: Offer) -> dict[str, Any]:
    roles = procurement_access.roles(request.user, offer.purchase)
    is_live = offer.purchase.state != Purchase.State.CANCELLED
    return {
        "purchase": offer.purchase,
        "offer": offer,
        "has_contract": offer.contracts.exists(),
        "is_lead": Role.LEAD in roles,
        "is_handler": bool(roles & set(HANDLERS)),
        "may_make": is_live and bool(roles & set(HANDLERS)),
    }


@require_safe
def set_list(request: Request, offer_id: int) -> HttpResponse:
    offer = procurement_access.offer(request.user, offer_id)
    page = page_of(request, sets.listed(offer))
    withdrawn = withdrawals.counted(page, withdrawals.held(offer))
    context = {
        "page": page,
        "rows": [
            (each, withdrawn[each.pk], each.summary and card.duration(each.summary["hours"]))
            for each in page
        ],
        "withdrawals": offer.consent_withdrawals.select_related("delivery", "made_by"),
        "has_recordings": sets.with_recordings(offer).exists(),
    }
    return render(request, "training/sets/list.html", offer_context(request, offer) | context)


@require_form_methods
def new_set(request: Request, offer_id: int) -> HttpResponse:
    offer = procurement_access.offer(request.user, offer_id, *HANDLERS)
    known = list(sets.with_recordings(offer).values_list("pk", flat=True))
    if not known:
        messages.warning(request, f"No pilot or lot of {offer} has recordings.")
        return redirect("training_sets", offer.pk)
    asked = [key for key in known if str(key) == request.GET.get("delivery")]
    ticked = asked or list(sets.whole_contract(offer).values_list("pk", flat=True)) or known[-1:]
    form = SetForm(posted(request), offer=offer, initial={"deliveries": ticked})
    if form.is_valid():
        with form.catching_refusals():
            keys, options = form.cleaned_data["deliveries"], form.options()
            return redirect(
                services.request(actor=request.user, offer=offer, deliveries=keys, options=options)
            )
    return render(request, "training/sets/new.html", offer_context(request, offer) | {"form": form})


@require_form_methods
def one_set(request: Request, set_id: int) -> HttpResponse:
    needed = HANDLERS if request.method == "POST" else ()
    training_set = access.training_set(request.user, set_id, *needed)
    form = GroupForm(posted(request), training_set=training_set)
    if form.is_bound and training_set.state != TrainingSet.State.MIXED:
        messages.warning(request, f"{training_set.title} is no longer waiting for a choice.")
        return redirect(training_set)
    if form.is_valid():
        with form.catching_refusals():
            group = form.cleaned_data["group"] or None
            return redirect(
                services.choose(actor=request.user, training_set=training_set, group=group)
            )
    offer = training_set.offer
    deliveries = sets.deliveries_of(training_set)
    context = {
        "set": training_set,
        "form": form,
        "deliveries": deliveries,
        "blind_to": sets.blind_to(request.user, deliveries),
        "withdrawn": withdrawals.held(offer).filter(training_set=training_set).count(),
        **(_figures(training_set) if training_set.summary else {}),
    }
    return render(request, "training/sets/set.html", offer_context(request, offer) | context)


def _figures(training_set: TrainingSet) -> dict[str, Any]:
    summary = training_set.summary
    return {
        "summary": summary,
        "duration": card.duration(summary["hours"]),
        "changes": card.changes(summary),
        "held_out": card.held_out(summary),
        "lags": [(lag, card.measured(lag), card.outcome(lag)) for lag in summary["lags"]],
        "command": card.train_command(summary, set_files.file_name(training_set)),
    }


@require_POST
def repeat(request: Request, set_id: int) -> HttpResponse:
    training_set = access.training_set(request.user, set_id, *HANDLERS)
    return redirect(services.repeat(actor=request.user, training_set=training_set))


@require_POST
def delete(request: Request, set_id: int) -> HttpResponse:
    training_set = access.training_set(request.user, set_id, Role.LEAD)
    return redirect(services.delete(actor=request.user, training_set=training_set))


@require_safe
def dataset(request: Request, set_id: int) -> HttpResponseBase:
    training_set = access.set_content(request.user, set_id, *HANDLERS)
    return set_files.dataset(training_set, request.headers)


@require_safe
def manifest(request: Request, set_id: int, extension: str) -> HttpResponseBase:
    return set_files.manifest(access.set_content(request.user, set_id), extension)


@require_safe
def dataset_card(request: Request, set_id: int) -> HttpResponseBase:
    return set_files.dataset_card(access.set_content(request.user, set_id))
