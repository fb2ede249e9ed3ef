from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.db.prefetching import prefetch
from core.http.requests import Request
from pilots import access
from pilots.models import Batch, Delivery, TrialSet
from pilots.rules import lag_series, requirements
from pilots.selectors import hours_flow, inspection_status, orders, side_by_side
from pilots.services import chunks
from procurement import access as procurement_access
from procurement.models import Stage
from procurement.rules.spec import Level
from procurement.selectors import comparison, offer_eligibility


@require_safe
def pilots(request: Request, purchase_id: int) -> HttpResponse:
    purchase = procurement_access.purchase(request.user, purchase_id)
    prefetch([purchase], *offer_eligibility.PURCHASE_PREFETCH)
    deliveries = list(access.deliveries(request.user, purchase).exclude(kind=Delivery.Kind.LOT))
    offers = procurement_access.loaded_offers(
        request.user, purchase, *offer_eligibility.OFFER_PREFETCH
    )
    offers.sort(key=lambda offer: not offer.shortlisted)
    running = [offer for offer in offers if not offer_eligibility.eligibility(offer).excluded]
    context = {
        "purchase": purchase,
        "deliveries": deliveries,
        "running": running,
        "piloted": {each.offer_id for each in deliveries if each.kind == Delivery.Kind.PILOT},
        "compared": side_by_side.compare(deliveries),
        "has_trials": TrialSet.objects.filter(delivery__in=deliveries).exists(),
        "has_pilot": purchase.has_stage(Stage.PILOT),
        "may_run": procurement_access.may_run(request.user, purchase),
    }
    return render(request, "pilots/list.html", context)


@require_safe
def delivery(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    inspection = inspection_status.status_for_page(delivery)
    prefetch([delivery.purchase], *comparison.PURCHASE_PREFETCH)
    inputs = delivery.inputs
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "result": delivery.result,
        "reasons": _reasons(delivery),
        "is_accepted_anyway": delivery.state == Delivery.State.ACCEPTED
        and delivery.verdict != Delivery.Verdict.PASS,
        "returned": delivery.batches.filter(state=Batch.State.RETURNED),
        "inputs": inputs,
        "tally": delivery.tally,
        "flow": hours_flow.to_payable(delivery),
        "lag": lag_series.charts(delivery.report),
        "wrong_checksums": [each for each in inputs.breaches if each.key.startswith("checksums-")],
        "claims": _claims(delivery),
        "unmeasured": _unmeasured(delivery),
        "account": orders.account(delivery) if delivery.is_lot else None,
        "inspection": inspection,
        "may_handle": access.may_handle(request.user, delivery),
        "may_lead": access.may_lead(request.user, delivery),
    }
    return render(request, "pilots/results.html", context)


@require_safe
def progress(request: Request, delivery_id: int) -> HttpResponse:
    """The fragment that follows an inspection, and reloads the page when there are new results."""
    delivery = access.delivery(request.user, delivery_id)
    inspection = inspection_status.status(delivery)
    if inspection.state != "running" or request.GET.get("edition") != str(inspection.edition):
        return HttpResponseClientRefresh()
    context = {
        "delivery": delivery,
        "inspection": inspection,
        "may_handle": access.may_handle(request.user, delivery),
    }
    return render(request, "pilots/progress.html", context)


@require_POST
def cancel(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    chunks.cancel(actor=request.user, delivery=delivery)
    return redirect(delivery)


@require_POST
def resume(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    chunks.resume(actor=request.user, delivery=delivery)
    return redirect(delivery)


def _reasons(delivery: Delivery) -> list[str]:
    """Why it does not pass, with what is merely outstanding gathered into a line for each kind."""
    reasons = delivery.reasons
    for heading, ending in (
        ("Not measured", " is not measured."),
        ("Not decided", " is not settled."),
    ):
        if len(alike := [each for each in reasons if each.endswith(ending)]) > 1:
            names = ", ".join(each.removesuffix(ending).lower() for each in alike)
            reasons = [*(each for each in reasons if each not in alike), f"{heading} yet: {names}."]
    return reasons


def _unmeasured(delivery: Delivery) -> list[str]:
    """The required requirements of which the data tells nothing, but for those of volume."""
    known = {each.requirement.key for each in delivery.measured}
    known |= {*requirements.METRICS, "usable_hours", "weekly_hours"}
    required = [each for each in delivery.plan.requirements if each.level == Level.REQUIRED]
    return [each.label for each in required if each.key not in known]


def _claims(delivery: Delivery) -> dict[str, object]:
    table = comparison.traced_requirements(delivery.purchase, [delivery.offer])
    return {row.requirement.key: row.traces[0] for row in table.rows}
