from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, page_of, posted, require_form_methods
from inspection.reports.not_inspected import unread_rows
from pilots.access import checks as access
from pilots.forms.checks import AgainForm, AttachForm, LinkForm, SpecForm
from pilots.models import Episode
from pilots.rules.plan import CHECKS
from pilots.rules.tally import CAUSES
from pilots.services import checks
from pilots.views import episodes


@sensitive_post_parameters("token")
@require_form_methods
def listing(request: Request) -> HttpResponse:
    form = LinkForm(request.user, posted(request))
    if form.is_valid():
        with form.catching_refusals():
            return redirect(checks.add_location(actor=request.user, **form.cleaned_data))
    context = {
        "form": form,
        "upload_form": SpecForm(request.user, auto_id="upload_%s"),
        "limit": settings.MAX_DELIVERY_BYTES,
        "page": page_of(request, access.checks(request.user).defer("acceptance"), 20),
    }
    return render(request, "pilots/checks/list.html", context)


@require_form_methods
def report(request: Request, check_id: int) -> HttpResponse:
    check = access.check(request.user, check_id)
    form = AgainForm(request.user, posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_refusals():
            return redirect(checks.run_again(actor=request.user, check=check, **form.cleaned_data))
    found, shown = check.report, check.episodes.defer("entry")
    if (outcome := request.GET.get("outcome", "")) in Episode.Status.values:
        shown = shown.filter(outcome=outcome)
    else:
        outcome = ""
    causes = found.get("causes", {})
    losses = sorted(found.get("hours_lost", {}).items(), key=lambda item: -item[1])
    context = {
        "check": check,
        "report": found,
        "form": form,
        "outcome": outcome,
        "page": page_of(request, shown),
        "losses": [(CAUSES.get(key, key), causes.get(key), hours) for key, hours in losses],
        "unread": unread_rows(found.get("facts", {})),
    }
    return render(request, "pilots/checks/report.html", context)


@require_safe
def progress(request: Request, check_id: int) -> HttpResponse:
    check = access.check(request.user, check_id)
    response = render(request, "pilots/checks/progress.html", {"check": check})
    if check.status != "checking":
        response["HX-Refresh"] = "true"
    return response


@require_form_methods
def attach(request: Request, check_id: int) -> HttpResponse:
    check = access.check(request.user, check_id)
    form = AttachForm(request.user, posted(request))
    if form.is_valid():
        with form.catching_refusals():
            batch = checks.attach(actor=request.user, check=check, **form.cleaned_data)
            messages.success(request, f"{check} is attached as batch {batch.number}.")
            return redirect(batch.delivery)
    return render(request, "pilots/checks/attach.html", {"check": check, "form": form})


@require_POST
def delete(request: Request, check_id: int) -> HttpResponse:
    check = access.check(request.user, check_id)
    checks.delete(actor=request.user, check=check)
    messages.success(request, f"The check of {check} is deleted.")
    return redirect("dataset_checks")


@require_safe
def episode(request: Request, check_id: int, index: int) -> HttpResponse:
    episode = access.episode(request.user, check_id, index)
    check, among = episode.dataset, episode.dataset.episodes.values_list("index", flat=True)
    if (outcome := request.GET.get("outcome", "")) in Episode.Status.values:
        among = among.filter(outcome=outcome)
    context = {
        "check": check,
        "episode": episode,
        "findings": [(key, episode.findings[key]) for key in CHECKS if key in episode.findings],
        "enforced": check.acceptance["enforced"] if check.acceptance else CHECKS,
        "previous": among.filter(index__lt=index).last(),
        "following": among.filter(index__gt=index).first(),
    }
    return render(request, "pilots/checks/episode.html", context)


@require_safe
def signals(request: Request, check_id: int, index: int) -> HttpResponse:
    episode = access.episode(request.user, check_id, index)
    return episodes.plotted(request, episode, episode.findings)


@require_safe
def video(request: Request, check_id: int, index: int, number: int) -> HttpResponseBase:
    return episodes.played(request, access.episode(request.user, check_id, index), number)
