from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.errors import StaleEdit
from core.http.requests import Request, posted, require_form_methods
from pilots import access
from pilots.forms.rulings import BulkRulingForm
from pilots.models import Delivery, Episode
from pilots.selectors import episode_rows, episodes, review_queue, rulings
from pilots.services import bulk_rulings
from pilots.views.thumbnails import numbers
from sheets.words import count

#: The parameters that say what to rule. The others are the list's, and lead back to it.
SELECTION = ("episode", "all", "usable")
MOST_LISTED = 60
CHANGED = "Some of these episodes changed after you opened this page. Check them and confirm again."


@require_form_methods
def rule_on_many(request: Request, delivery_id: int) -> HttpResponse:
    """The address holds the selection. GET shows what would change, and POST does it."""
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    query = request.GET.copy()
    for name in SELECTION:
        query.pop(name, None)
    back = f"{reverse('episodes', args=[delivery.pk])}?{query.urlencode()}".rstrip("?")
    selected = _selected(request, delivery)
    if problem := _problem(request, delivery, selected.count()):
        messages.error(request, problem)
        return redirect(back)
    usable = request.GET["usable"] == "yes"
    effect = rulings.effect(request.user, delivery, selected, usable)
    # Drawn again after a refusal, the form stands for what the page then shows.
    data = posted(request)
    if data is not None:
        data = data.copy()
        data["version"] = effect.version
    form = BulkRulingForm(data, initial={"version": effect.version})
    if form.is_valid():
        with form.catching_refusals():
            if effect.changed and request.POST.get("version") != effect.version:
                raise StaleEdit(CHANGED)
            allowed = (*effect.changed, *effect.unchanged)
            made = bulk_rulings.overrule_many(
                actor=request.user,
                delivery=delivery,
                episodes={each.pk: effect.versions[each.pk] for each in allowed},
                usable=usable,
                reason=form.cleaned_data["reason"],
            )
            outcome = "usable" if usable else "rejected"
            done = f"Marked {count(len(made), 'episode')} as {outcome}."
            messages.success(request, done if made else f"The episodes are already {outcome}.")
            return redirect(back)
    is_blind = review_queue.is_blind(request.user, delivery)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "usable": usable,
        "effect": effect,
        "rows": episode_rows.of_delivery(effect.changed[:MOST_LISTED], is_blind=is_blind),
        "batch_numbers": dict(delivery.batches.values_list("pk", "number")),
        "form": form,
        "back": back,
    }
    return render(request, "pilots/episodes/rule.html", context)


def _selected(request: Request, delivery: Delivery) -> QuerySet[Episode]:
    if request.GET.get("all"):
        return episodes.episodes(request.user, delivery, episodes.chosen(request.GET))
    return delivery.episodes.filter(pk__in=numbers(request.GET.getlist("episode")))


def _problem(request: Request, delivery: Delivery, number: int) -> str:
    if not delivery.is_open:
        return f"{delivery} is closed, so its episodes can no longer change."
    if not number and request.GET.get("all"):
        return "No episodes match these filters any more, so nothing was changed."
    if not number:
        return "Select at least one episode."
    if number > rulings.MOST_AT_ONCE:
        return bulk_rulings.TOO_MANY
    return "" if request.GET.get("usable") in ("yes", "no") else "Choose Mark as usable or Reject."
