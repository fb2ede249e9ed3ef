"""A vendor's rejected episodes, with their recordings, and appealing them."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, URLResolver, include, path, reverse
from django.views.decorators.http import require_safe

from core.http.ranges import video_response
from core.http.requests import posted, require_form_methods
from inspection import InspectionError
from pilots import access
from pilots.forms.appeals import AppealForm, EpisodeAppealForm
from pilots.models import Delivery, Episode
from pilots.selectors import appeals as finding
from pilots.selectors import episode_plots, playback, rejections
from pilots.selectors.episodes import neighbours
from pilots.services import appeals
from pilots.views.appeals import rejected_episodes
from procurement.models import Offer
from sheets.words import count
from tengate.portal.authentication import vendor_page

#: The cause may name a path on the server, so the vendor is told only this.
UNREADABLE = "This recording cannot be shown. Ask the buyer for the cause."


def tabs(offer: Offer) -> list[tuple[str, str]]:
    return [("portal_appeals", "Appeals")] if offer.deliveries.filter(shared=True).exists() else []


@vendor_page
@require_safe
def overview(request: HttpRequest, offer: Offer) -> HttpResponse:
    shared = offer.deliveries.filter(shared=True).select_related("contract").defer("urdf", "report")
    found = list(shared.order_by("-pk"))
    counts = finding.counts(found)
    reports = [
        {"delivery": each, "period": finding.period(each), "counts": counts[each.pk]}
        for each in found
    ]
    return render(request, "portal/appeals/overview.html", {"offer": offer, "reports": reports})


@vendor_page
@require_form_methods
def rejected(request: HttpRequest, offer: Offer, kind: str, number: int) -> HttpResponse:
    delivery, form = _shared(offer, kind, number), AppealForm(posted(request))
    context = rejected_episodes(request, delivery, form)
    if form.is_valid():
        with form.catching_refusals():
            keys = form.chosen(delivery, context["listed"])
            return _appeal(request, delivery, keys, form.cleaned_data["reason"])
    context |= {
        "offer": offer,
        "may_appeal": context["period"].is_open,
        "adjustments": delivery.adjustments.all(),
    }
    return render(request, "portal/appeals/rejected.html", context)


@vendor_page
@require_form_methods
def episode(
    request: HttpRequest, offer: Offer, kind: str, number: int, batch: int, index: int
) -> HttpResponse:
    delivery = _shared(offer, kind, number)
    shown = rejections.with_details(rejections.shown(delivery))
    found = get_object_or_404(shown, batch__number=batch, index=index)
    form = EpisodeAppealForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            return _appeal(request, delivery, [found.pk], form.cleaned_data["reason"])
    [row] = rejections.rows(delivery, [found])
    among = rejections.filtered(delivery, rejections.chosen(request.GET))
    previous, following = (
        pk and _address(offer, delivery.episodes.get(pk=pk)) for pk in neighbours(found, among)
    )
    pair = rejections.pair_shown(found)
    context = {
        "offer": offer,
        "delivery": delivery,
        "period": finding.period(delivery),
        "row": row,
        "episode": found,
        "address": _address(offer, found),
        "pair": pair,
        "original_address": pair and _address(offer, pair.original),
        "previous": previous,
        "following": following,
        "form": form,
    }
    return render(request, "portal/appeals/episode.html", context)


@vendor_page
@require_safe
def signals(request: HttpRequest, offer: Offer, **place: Any) -> HttpResponse:
    found = _playable(offer, **place)
    reading = playback.reading_of(found)
    if reading is None:
        problem = "This episode comes from a sheet, so there is no recording to show."
        return render(request, "pilots/signals.html", {"problem": problem})
    # An original may lie in a delivery whose report is not shared.
    findings = reading.findings if found.delivery.shared else {}
    return _plots(request, "pilots/signals.html", lambda: episode_plots.alone(found, findings))


@vendor_page
@require_safe
def pair_signals(request: HttpRequest, offer: Offer, **place: Any) -> HttpResponse:
    found = _own(offer, **place)
    if not _is_shown(found):
        raise Http404
    pair = rejections.pair_shown(found)
    template = "pilots/pair_signals.html"
    return _plots(request, template, lambda: episode_plots.over_original(pair) if pair else {})


@vendor_page
@require_safe
def video(request: HttpRequest, offer: Offer, camera: int, **place: Any) -> HttpResponseBase:
    found = _playable(offer, **place)
    if camera >= len(playback.cameras(found)):
        raise Http404
    try:
        file = playback.video(found, camera)
    except InspectionError:
        return HttpResponse(UNREADABLE, status=422, content_type="text/plain; charset=utf-8")
    return video_response(file, request.headers.get("Range", ""))


def _shared(offer: Offer, kind: str, number: int) -> Delivery:
    delivery = access.for_vendor(offer, kind, number)
    if not delivery.shared:
        raise Http404
    return delivery


def _own(offer: Offer, kind: str, number: int, batch: int, index: int) -> Episode:
    episodes = access.for_vendor(offer, kind, number).episodes.select_related("batch")
    return get_object_or_404(episodes, batch__number=batch, index=index)


def _is_shown(found: Episode) -> bool:
    return found.delivery.shared and rejections.shown(found.delivery).contains(found)


def _playable(offer: Offer, **place: Any) -> Episode:
    found = _own(offer, **place)
    if not (_is_shown(found) or rejections.is_original_of_one_shown(found)):
        raise Http404
    return found


def _address(offer: Offer, of: Episode) -> str:
    place = (of.delivery.kind, of.delivery.number, of.batch.number, of.index)
    return reverse("portal_episode", args=[offer.link.token, *place])


def _plots(request: HttpRequest, template: str, read: Callable[[], dict[str, Any]]) -> HttpResponse:
    try:
        return render(request, template, read())
    except InspectionError:
        return render(request, template, {"problem": UNREADABLE})


def _appeal(request: HttpRequest, delivery: Delivery, keys: list[int], reason: str) -> HttpResponse:
    made = appeals.appeal(actor=None, delivery=delivery, episodes=keys, reason=reason)
    messages.success(request, f"Your appeal on {count(len(made), 'episode')} is sent.")
    return redirect(request.get_full_path())


_of_an_episode = [
    path("", episode, name="portal_episode"),
    path("pair/signals/", pair_signals, name="portal_pair_signals"),
    path("signals/", signals, name="portal_episode_signals"),
    path("video/<int:camera>/", video, name="portal_episode_video"),
]
_of_a_delivery: list[URLPattern | URLResolver] = [
    path("", rejected, name="portal_rejected"),
    path("<int:batch>/<int:index>/", include(_of_an_episode)),
]
patterns: list[URLPattern | URLResolver] = [
    path("<str:token>/appeals/", overview, name="portal_appeals"),
    path("<str:token>/appeals/<slug:kind>/<int:number>/", include(_of_a_delivery)),
]
