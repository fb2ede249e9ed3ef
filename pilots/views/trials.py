from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.db.prefetching import prefetch
from core.http.requests import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from pilots import access
from pilots.forms.evidence import EvaluationsForm, RunLinkForm
from pilots.rules import audits, tables
from pilots.rules import trials as rules
from pilots.selectors import policy_trials
from pilots.services import evidence
from procurement import access as procurement_access


@require_safe
def trials(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    prefetch([delivery], *policy_trials.PREFETCH)
    found = policy_trials.comparisons([delivery])
    whole = found.pop(0) if found and not found[0].imported.scope else None
    tasks = [("All tasks", whole.arms, whole.delta), *whole.tasks] if whole else []
    probed = [(each.imported.scope, each.arms, each.delta) for each in found]
    by_task = [(each.imported.scope, rows) for each in found if (rows := each.tasks)]
    drawn = [*tasks, *probed, *(row for _, rows in by_task for row in rows)]
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "whole": whole and whole.imported,
        "sentence": whole and whole.sentence,
        "links": [each.imported for each in found if each.imported.link],
        "tasks": tasks,
        "probes": probed,
        "probes_by_task": by_task,
        "deltas": [delta for _, _, delta in drawn],
        "scopes": policy_trials.scopes(delivery),
        "may_handle": access.may_add_trials(request.user, delivery),
    }
    return render(request, "pilots/trials.html", context)


@require_safe
def of_purchase(request: Request, purchase_id: int) -> HttpResponse:
    purchase = procurement_access.purchase(request.user, purchase_id)
    deliveries = access.deliveries(request.user, purchase).order_by("offer", "pk")
    vendors: dict[str, list[policy_trials.Row]] = {}
    for each in policy_trials.comparisons(deliveries.prefetch_related(*policy_trials.PREFETCH)):
        name = ": ".join(filter(None, (each.delivery.title, each.imported.scope)))
        vendors.setdefault(str(each.delivery.offer), []).append((name, each.arms, each.delta))
    context = {
        "purchase": purchase,
        "vendors": vendors,
        "deltas": [delta for rows in vendors.values() for _, _, delta in rows],
    }
    return render(request, "pilots/trials_by_source.html", context)


@require_form_methods
def import_trials(request: Request, delivery_id: int) -> HttpResponse:
    """From a sheet or from two evaluations; with `?of=`, as a probe of that batch or source."""
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    chosen, scopes = request.GET.get("of", ""), policy_trials.scopes(delivery)
    if chosen and chosen not in scopes:
        raise Http404
    common: dict[str, Any] = {"actor": request.user, "delivery": delivery, "source": chosen}
    if chosen.startswith("batch:"):
        common |= {"source": "", "batch": delivery.batches.get(number=chosen.partition(":")[2])}
    context = {"purchase": delivery.purchase, "delivery": delivery, "scope": scopes.get(chosen)}
    if request.GET.get("from") == "lerobot":
        form = EvaluationsForm(posted(request), request.FILES or None)
        if form.is_valid():
            with form.catching_refusals():
                evidence.add_evaluations(**common, **form.cleaned_data)
                return redirect("delivery_trials", delivery.pk)
        return render(request, "pilots/trials_import.html", context | {"form": form})
    sheet = SheetImport(request, tables.TRIALS, rules.from_table)
    run = RunLinkForm(request.POST if sheet.confirmed else None)
    if sheet.confirmed and run.is_valid():
        with run.catching_refusals():
            evidence.add_trials(**common, trials=sheet.result, file=sheet.file, **run.cleaned_data)
            return redirect("delivery_trials", delivery.pk)
    arms = rules.arms(sheet.result.overall) if sheet.is_read else None
    decides = not chosen and delivery.is_open
    too_few = arms and decides and audits.too_few(arms, delivery.plan.trials_per_policy)
    read = {"sheet": sheet, "arms": arms, "too_few": too_few, "run": run}
    return render(request, "pilots/trials_import.html", context | read)
