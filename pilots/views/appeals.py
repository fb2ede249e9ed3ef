from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.http.requests import Request, page_of, posted, require_form_methods
from pilots import access
from pilots.forms.appeals import AppealForm, AppealRulingForm, AppealsRulingForm, MailedAppealForm
from pilots.models import Delivery
from pilots.rules.plan import CHECKS
from pilots.selectors import appeals as finding
from pilots.selectors import copies, playback, rejections
from pilots.services import appeals
from procurement.access import is_lead
from procurement.models import Role
from sheets.words import count


@require_form_methods
def listing(request: Request, delivery_id: int) -> HttpResponse:
    needed = (Role.LEAD,) if request.method == "POST" else ()
    delivery = access.delivery(request.user, delivery_id, *needed)
    filters = rejections.chosen(request.GET)
    waiting = delivery.appeals.waiting()
    causes = waiting.order_by("cause").values_list("cause", flat=True).distinct()
    if cause := filters.get("cause"):
        waiting = waiting.filter(cause=cause)
    keys = list(waiting.values_list("pk", flat=True))
    form = AppealsRulingForm(
        posted(request), delivery=delivery, initial={"latest": max(keys, default=0)}
    )
    form.fields["everything"].label = f"Rule on every appeal in this list ({len(keys):,})"
    if form.is_valid():
        with form.catching_refusals():
            _rule(request, delivery, form, form.chosen(keys))
            return redirect("appeals", delivery.pk)
    settled = finding.listed(delivery.appeals.all()).exclude(pk__in=delivery.appeals.waiting())
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "period": finding.period(delivery),
        "waiting": page_of(request, finding.listed(waiting)),
        "settled": page_of(request, settled.order_by("-pk"), name="settled"),
        "adjustments": delivery.adjustments.select_related("made_by"),
        "causes": causes,
        "cause": cause,
        "form": form,
        "ticked": request.POST.getlist("appeals"),
        "may_rule": is_lead(request.user, delivery.purchase),
    }
    return render(request, "pilots/appeals/list.html", context)


@require_form_methods
def of_episode(request: Request, episode_id: int) -> HttpResponse:
    """The episode's latest appeal, beside its recording."""
    needed = (Role.LEAD,) if request.method == "POST" else ()
    episode = access.episode(request.user, episode_id, *needed)
    delivery, appeal = episode.delivery, finding.listed(episode.appeals.all()).last()
    others = delivery.appeals.waiting().exclude(episode=episode)
    following = others.filter(pk__gt=appeal.pk if appeal else 0).first() or others.first()
    form = AppealRulingForm(posted(request), delivery=delivery)
    if appeal and form.is_valid():
        with form.catching_refusals():
            _rule(request, delivery, form, [appeal.pk])
            if following:
                return redirect("episode_appeal", following.episode_id)
            return redirect("appeals", delivery.pk)
    reading = playback.reading_of(episode)
    findings = reading.findings if reading else {}
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "episode": episode,
        "appeal": appeal,
        "failed": [k for k in CHECKS if k in findings and findings[k]["outcome"] == "fail"],
        "pair": copies.pair_of(episode),
        "following": following,
        "form": form,
        "may_rule": is_lead(request.user, delivery.purchase),
    }
    return render(request, "pilots/appeals/episode.html", context)


@require_form_methods
def enter(request: Request, delivery_id: int) -> HttpResponse:
    """An appeal that came by mail."""
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    form = MailedAppealForm(posted(request))
    context = rejected_episodes(request, delivery, form)
    if form.is_valid():
        with form.catching_refusals():
            made = appeals.appeal(
                actor=request.user,
                delivery=delivery,
                episodes=form.chosen(delivery, context["listed"]),
                reason=form.cleaned_data["reason"],
                received_on=form.cleaned_data["received_on"],
            )
            messages.success(request, f"The appeal on {count(len(made), 'episode')} is entered.")
            return redirect("appeals", delivery.pk)
    context |= {"purchase": delivery.purchase, "may_appeal": not context["period"].barred}
    return render(request, "pilots/appeals/enter.html", context)


def rejected_episodes(request: HttpRequest, delivery: Delivery, form: AppealForm) -> dict[str, Any]:
    """For `pilots/appeals/rejected.html`, which the vendor's portal shows too."""
    filters = rejections.chosen(request.GET)
    listed = rejections.filtered(delivery, filters)
    page = page_of(request, rejections.with_details(listed))
    appealable = rejections.appealable(delivery).filter(pk__in=listed.values("pk")).count()
    form.fields["everything"].label = f"Appeal every eligible episode in this list ({appealable:,})"
    return {
        "delivery": delivery,
        "period": finding.period(delivery),
        "listed": listed,
        "page": page,
        "rows": rejections.rows(delivery, page),
        "appealable": appealable,
        "filters": filters,
        "choices": rejections.filter_choices(delivery),
        "form": form,
        "ticked": request.POST.getlist("episodes"),
    }


def _rule(request: Request, delivery: Delivery, form: AppealRulingForm, keys: list[int]) -> None:
    upheld, reason = form.cleaned_data["upheld"], form.cleaned_data["reason"]
    made = appeals.rule(
        actor=request.user, delivery=delivery, appeals=keys, upheld=upheld, reason=reason
    )
    text = f"You {'upheld' if upheld else 'dismissed'} {count(len(made), 'appeal')}."
    if upheld and (review := delivery.inputs.review) and review.undrawn:
        text += " Draw the sample for review again, to cover the episodes that now count."
    messages.success(request, text)
