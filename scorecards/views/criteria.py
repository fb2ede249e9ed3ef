from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.documents import plain
from core.errors import DomainError
from core.http.requests import Request, is_autosave, not_autosaved, posted, require_form_methods
from procurement.access import may_run
from procurement.models import Purchase, Role, Stage
from procurement.selectors import defaults
from procurement.services.criteria import gate_changes
from procurement.services.transactions import require_open
from scorecards import access
from scorecards.forms.rubrics import CriteriaForm, LockForm, RelockForm
from scorecards.models import CriteriaDraft
from scorecards.rules import editing
from scorecards.rules.rubric import Rubric
from scorecards.selectors import results
from scorecards.services import rubrics


@require_safe
def show(request: Request, purchase_id: int) -> HttpResponse:
    """The locked criteria; the draft until there are any."""
    purchase = access.purchase(request.user, purchase_id, stage=Stage.CRITERIA)
    context = _shown(access.draft(purchase))
    if locked := purchase.criteria:
        context |= {"required": locked.required_gates, "rubric": results.rubric_of(purchase)}
    context |= {
        "locked": locked,
        "amendments": purchase.amendments.filter(stage=Stage.CRITERIA).select_related("made_by"),
        "may_run": may_run(request.user, purchase),
    }
    return render(request, "scorecards/criteria.html", context)


@require_form_methods
def edit(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD, stage=Stage.CRITERIA)
    require_open(purchase)
    form = CriteriaForm(posted(request), draft=access.draft(purchase))
    if form.is_valid():
        with form.catching_refusals():
            command, rubric, place = request.POST.get("command", ""), form.rubric(), ""
            if rubric:
                rubric, place = _after(command, request, purchase, rubric)
            draft = rubrics.save_draft(
                actor=request.user,
                purchase=purchase,
                revision=form.cleaned_data["revision"],
                required_gates=form.cleaned_data["required_gates"],
                rubric=rubric,
            )
            if is_autosave(request):
                figures = {"total-weight": plain(draft.rubric.total_weight)}
                return JsonResponse({"revision": draft.revision, "figures": figures})
            if command == "lock":
                return redirect("criteria_lock", purchase.pk)
            return redirect(reverse("criteria_edit", args=[purchase.pk]) + place)
    if is_autosave(request):
        return not_autosaved(form)
    context = {"purchase": purchase, "form": form, "starts": access.starting_rubrics(request.user)}
    return render(request, "scorecards/criteria_edit.html", context)


@require_form_methods
def lock(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD, stage=Stage.CRITERIA)
    require_open(purchase)
    draft, previous = access.draft(purchase), purchase.criteria
    form = (RelockForm if previous else LockForm)(
        posted(request), initial={"revision": draft.revision}
    )
    if form.is_valid():
        with form.catching_refusals():
            locked = rubrics.lock(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, f"Version {locked.number} of the criteria is locked.")
            return redirect("purchase", purchase.pk)
    context = _shown(draft) | {"form": form, "previous": previous, "gaps": draft.gaps}
    if previous:
        reach = editing.reach(results.rubric_of(purchase) or draft.rubric, draft.rubric)
        context["changes"] = (
            gate_changes(previous, draft.required_gates) + reach.substance + reach.wording
        )
        context["reopens"] = [item.name for item in draft.rubric.scored if item.key in reach.stale]
    return render(request, "scorecards/criteria_lock.html", context)


def _shown(draft: CriteriaDraft) -> dict[str, object]:
    return {
        "purchase": draft.purchase,
        "gates": defaults.gates(),
        "required": draft.required_gates,
        "rubric": draft.lockable,
    }


def _after(
    command: str, request: Request, purchase: Purchase, rubric: Rubric
) -> tuple[Rubric, str]:
    """The rubric after one of the editor's buttons, and the place on the page to return to."""
    match command.split(":"):
        case ["add"]:
            taken = {c.key for row in purchase.rubric_versions.all() for c in row.rubric.criteria}
            rubric = editing.with_new_criterion(rubric, taken=taken)
            return rubric, f"#id_{rubric.criteria[-1].key}.name"
        case ["remove", key]:
            return editing.without(rubric, key), "#rubric"
        case ["scale"]:
            return editing.scaled(rubric), "#rubric"
        case ["start"]:
            start = access.starting_rubrics(request.user).get(request.POST.get("start", ""))
            if start is None:
                raise DomainError("Choose the rubric to start from.")
            return editing.with_anchors(start, rubric.best_price, rubric.worst_price), ""
    return rubric, ""
