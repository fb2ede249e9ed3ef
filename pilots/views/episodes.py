from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.ranges import video_response
from core.http.requests import Request, page_of, posted, require_form_methods
from inspection import InspectionError
from pilots import access
from pilots.forms.evidence import RulingForm
from pilots.models.episodes import StoredFindings
from pilots.rules import compliance_fields
from pilots.rules.plan import CHECKS
from pilots.rules.tally import CAUSES, REMAINDERS
from pilots.selectors import (
    copies,
    episode_findings,
    episode_plots,
    episode_rows,
    playback,
    review_queue,
)
from pilots.selectors import episodes as finding
from pilots.services import evidence
from sheets.columns import fold

#: What else a vendor may say of an episode, without giving away its label or its success.
STATED = ("scene", "time", "date", *compliance_fields.FIELDS)
#: It fills the contact sheet's last row at every width.
PAGE_SIZE = 60
LABELS = {"cause": "Hours lost to", "idle": "Idle time"}


@require_safe
def explorer(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    filters, tally = finding.chosen(request.GET), finding.tally(request.user, delivery)
    page = page_of(request, finding.episodes(request.user, delivery, filters), PAGE_SIZE)
    batches = delivery.batches.in_bulk()
    for each in page:
        each.batch = batches[each.batch_id]
    choices = finding.filter_choices(delivery, tally)
    is_blind = review_queue.is_blind(request.user, delivery)
    for name, value in filters.items():
        # A link may filter by something that the list does not offer. The form must still say so.
        is_offered = any(value == offered for offered, _ in choices.get(name, ()))
        if name != "name" and not is_offered and not (name == "task" and is_blind):
            choices.setdefault(name, []).append((value, (CAUSES | REMAINDERS).get(value, value)))
    rows = episode_rows.of_delivery(page, is_blind=is_blind)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "page": page,
        "rows": rows,
        "shows_tasks": not is_blind and any(each.task for each in page),
        "hides_tasks": tally.slices != delivery.tally.slices,
        "filters": filters,
        "pairs": copies.pairs(delivery).count(),
        "choices": [(name, LABELS.get(name, name), options) for name, options in choices.items()],
        "batch_numbers": {pk: batch.number for pk, batch in batches.items()},
        "may_rule": access.may_handle(request.user, delivery),
    }
    return render(request, "pilots/episodes.html", context)


@require_form_methods
def episode(request: Request, episode_id: int) -> HttpResponse:
    needed = access.HANDLERS if request.method == "POST" else ()
    episode = access.episode(request.user, episode_id, *needed)
    delivery, form = episode.delivery, RulingForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            ruling = evidence.overrule(actor=request.user, episode=episode, **form.cleaned_data)
            outcome = "usable" if ruling.usable else "rejected"
            messages.success(request, f"The episode now counts as {outcome}.")
            return redirect(request.get_full_path())
    among = finding.episodes(request.user, delivery, finding.chosen(request.GET))
    previous, following = finding.neighbours(episode, among)
    reading = playback.reading_of(episode)
    hidden = finding.hidden_tasks(request.user, delivery, [episode])
    findings = episode_findings.readable(reading.findings if reading else {}, is_blind=bool(hidden))
    labels = reading.entry.get("labels", {}) if reading else {}
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "episode": episode,
        "hidden": hidden,
        "findings": [(key, findings[key]) for key in CHECKS if key in findings],
        "stated": [(key, text) for key, text in labels.items() if fold(key) in STATED],
        "enforced": delivery.plan.enforced,
        "rulings": episode.rulings.select_related("made_by"),
        "previous": previous,
        "following": following,
        "form": form,
        "pair": copies.pair_of(episode),
        "may_overrule": copies.may_overrule(episode),
        "may_handle": access.may_handle(request.user, delivery),
    }
    return render(request, "pilots/episode.html", context)


@require_safe
def signals(request: Request, episode_id: int) -> HttpResponse:
    """The fragment that `<c-episode-player>` loads."""
    episode = access.episode(request.user, episode_id)
    reading = playback.reading_of(episode)
    if reading is None:
        problem = "This episode comes from a sheet, so there is no recording to show."
        return render(request, "pilots/signals.html", {"problem": problem})
    return plotted(request, episode, reading.findings)


def plotted(request: Request, episode: playback.Playable, findings: StoredFindings) -> HttpResponse:
    try:
        context = episode_plots.alone(episode, findings)
    except InspectionError as error:
        return render(request, "pilots/signals.html", {"problem": str(error)})
    return render(request, "pilots/signals.html", context)


@require_safe
def video(request: Request, episode_id: int, number: int) -> HttpResponseBase:
    return played(request, access.episode(request.user, episode_id), number)


def played(request: Request, episode: playback.Playable, number: int) -> HttpResponseBase:
    if number >= len(playback.cameras(episode)):
        raise Http404
    try:
        path = playback.video(episode, number)
    except InspectionError as error:
        return HttpResponse(str(error), status=422, content_type="text/plain; charset=utf-8")
    return video_response(path, request.headers.get("Range", ""))
