from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, posted, require_form_methods
from inspection.export import card
from pilots import access as pilots_access
from pilots.access import HANDLERS
from pilots.models import Delivery
from procurement import access as procurement_access
from sheets.words import some
from training import access
from training.exports import run_files
from training.forms.runs import OwnEpisodesForm, RunForm
from training.models import TrainingRun
from training.selectors import runners, withdrawals
from training.selectors import runs as selectors
from training.services import probes, runs

LINES_SHOWN = 30


@require_safe
def runner_list(request: Request) -> HttpResponse:
    access.require_runner_admin(request.user)
    found, fault = runners.available()
    context = {"runners": list(found.items()), "fault": fault, "path": settings.RUNNERS_FILE}
    return render(request, "training/runs/runners.html", context)


@require_safe
def latest(request: Request, delivery_id: int) -> HttpResponse:
    delivery = pilots_access.delivery(request.user, delivery_id)
    return _page(request, delivery, selectors.detailed().filter(delivery=delivery).last())


@require_safe
def one(request: Request, run_id: int) -> HttpResponse:
    run = access.training_run(request.user, run_id)
    return _page(request, run.delivery, run)


def _page(request: Request, delivery: Delivery, run: TrainingRun | None) -> HttpResponse:
    every = list(selectors.of_delivery(delivery))
    is_handler = bool(procurement_access.roles(request.user, delivery.purchase) & set(HANDLERS))
    obstacle = selectors.obstacle(delivery)
    registered, fault = runners.available()
    is_busy = any(each.job.is_pending for each in every)
    lots = selectors.across_lots(delivery) if delivery.is_lot else []
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "training_run": run,
        "others": [_row(each) for each in every if each != run],
        "lots": [_row(each) for each in lots] if lots != [run] else [],
        "obstacle": obstacle,
        "has_runners": bool(registered),
        "fault": fault,
        "is_handler": is_handler,
        "may_start": is_handler and registered and not (obstacle or is_busy),
        **(_details(run) if run else {}),
    }
    return render(request, "training/runs/run.html", context)


def _row(run: TrainingRun) -> dict[str, Any]:
    baseline = selectors.baseline_in_words(run)
    return {"run": run, "baseline": baseline, "result": selectors.comparison(run)}


def _details(run: TrainingRun) -> dict[str, Any]:
    found = run.provenance
    arms = {"baseline": found.baseline, "candidate": found.candidate} if found else {}
    return _row(run) | {
        "provenance": found,
        "sizes": {arm: (each, card.duration(each.hours)) for arm, each in arms.items()},
        "has_checkpoints": any(each.kind.endswith("checkpoint") for each in run.files.all()),
        "tail": _tail(run),
        "withdrawals": withdrawals.affecting(run),
    }


def _tail(run: TrainingRun) -> str:
    return "\n".join(run.log.splitlines()[-LINES_SHOWN:])


@require_safe
def log(request: Request, run_id: int) -> HttpResponse:
    run = access.training_run(request.user, run_id, *HANDLERS)
    return render(request, "training/runs/log.html", {"run": run, "tail": _tail(run)})


@require_form_methods
def start(request: Request, delivery_id: int) -> HttpResponse:
    delivery = pilots_access.delivery(request.user, delivery_id, *HANDLERS)
    registered, fault = runners.available()
    if not registered:
        messages.warning(request, fault or "No runner is registered.")
        return redirect("training_runs", delivery.pk)
    initial = selectors.last_choices(delivery.purchase)
    if own := request.GET.get("own"):
        initial["own_episodes"] = own
    form = RunForm(posted(request), delivery=delivery, runners=registered, initial=initial)
    if form.is_valid():
        with form.catching_refusals():
            return redirect(runs.start(actor=request.user, delivery=delivery, **form.cleaned_data))
    earlier = [lot.title.lower() for lot in selectors.earlier_lots(delivery)]
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "form": form,
        "earlier": some(earlier, 6) if earlier else "",
        "has_own_episodes": delivery.purchase.probe_datasets.exists(),
    }
    return render(request, "training/runs/start.html", context)


@require_form_methods
def add_episodes(request: Request, delivery_id: int) -> HttpResponse:
    delivery = pilots_access.delivery(request.user, delivery_id, *HANDLERS)
    form, purchase = OwnEpisodesForm(posted(request), request.FILES or None), delivery.purchase
    if form.is_valid():
        with form.catching_refusals():
            added = probes.add_dataset(actor=request.user, purchase=purchase, **form.cleaned_data)
            return redirect(reverse("training_run_start", args=[delivery.pk]) + f"?own={added.pk}")
    context = {"purchase": purchase, "delivery": delivery, "form": form}
    return render(request, "training/runs/episodes.html", context)


@require_POST
def stop(request: Request, run_id: int) -> HttpResponse:
    run = access.training_run(request.user, run_id, *HANDLERS)
    return redirect(runs.stop(actor=request.user, run=run))


@require_safe
def file(request: Request, run_id: int, kind: str) -> HttpResponseBase:
    return run_files.file(access.run_file(request.user, run_id, kind), kind)
