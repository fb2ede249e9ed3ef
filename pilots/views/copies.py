from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, page_of, posted, require_form_methods
from inspection import InspectionError
from pilots import access
from pilots.forms.evidence import RulingForm
from pilots.selectors import copies, episode_plots, playback
from pilots.services import evidence


@require_safe
def listing(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    page = page_of(request, copies.pairs(delivery))
    context = {"purchase": delivery.purchase, "delivery": delivery, "page": page}
    return render(request, "pilots/copies.html", context)


@require_form_methods
def pair(request: Request, episode_id: int) -> HttpResponse:
    needed = access.HANDLERS if request.method == "POST" else ()
    episode = access.episode(request.user, episode_id, *needed)
    delivery, form = episode.delivery, RulingForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            evidence.overrule(actor=request.user, episode=episode, **form.cleaned_data)
            messages.success(request, "The checks are overruled.")
            return redirect(request.path)
    reading = playback.reading_of(episode)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "episode": episode,
        "pair": copies.pair_of(episode),
        "finding": reading and reading.findings.get(copies.CHECK),
        "following": copies.pairs(delivery).filter(pk__gt=episode.pk).first(),
        "rulings": episode.rulings.select_related("made_by"),
        "form": form,
        "may_overrule": access.may_handle(request.user, delivery) and copies.may_overrule(episode),
    }
    return render(request, "pilots/pair.html", context)


@require_safe
def signals(request: Request, episode_id: int) -> HttpResponse:
    """The fragment that the pair's page loads."""
    episode = access.episode(request.user, episode_id)
    context: dict[str, object] = {}
    if found := copies.pair_of(episode):
        try:
            context = episode_plots.over_original(found)
        except InspectionError as error:
            context["problem"] = str(error)
    return render(request, "pilots/pair_signals.html", context)
