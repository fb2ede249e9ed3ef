from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, posted, require_form_methods
from procurement.access import may_run, roles
from procurement.models import Offer, Role, Stage
from scorecards import access
from scorecards.forms.rounds import DeclarationForm, DropForm, ReplaceForm, StartForm
from scorecards.models import Round
from scorecards.selectors import results, round_status
from scorecards.services import changes, declarations, rounds


@require_safe
def scoring(request: Request, purchase_id: int) -> HttpResponse:
    user = request.user
    purchase = results.load(access.purchase(user, purchase_id))
    found = results.of_purchase(purchase)
    turnouts = [round_status.status(round) for round in access.loaded_rounds(user, purchase)]
    is_scorer = Role.SCORER in roles(user, purchase)
    declares = access.declares(user, purchase)
    context = {
        "purchase": purchase,
        "rows": [(r, access.may_decide(user, r) and user in r.awaited and r.is_due) for r in found],
        "turnouts": turnouts[::-1],
        "is_scorer": is_scorer,
        "declares": declares,
        "undeclared": declares and access.undeclared(user, purchase).exists(),
        "conflicts": access.declarations(user, purchase).exclude(conflict=""),
        "may_run": may_run(user, purchase),
        "may_start": any(result.markable for result in found),
    }
    return render(request, "scorecards/scoring.html", context)


@require_form_methods
def declare(request: Request, purchase_id: int) -> HttpResponse:
    """Also where the approach has no scoring, since a scorer reads no offer without it."""
    purchase = access.purchase_to_declare(request.user, purchase_id)
    conflicts = (
        access.declarations(request.user, purchase).filter(person=request.user).exclude(conflict="")
    )
    form = DeclarationForm(
        posted(request),
        offers=list(purchase.offers.exclude(pk__in=conflicts.values("offer"))),
        new=list(access.undeclared(request.user, purchase)),
    )
    scores = purchase.has_stage(Stage.SCORING)
    if form.is_valid():
        with form.catching_refusals():
            declarations.declare(actor=request.user, purchase=purchase, conflicts=form.conflicts)
            messages.success(request, "Your declaration is recorded.")
            return redirect("scoring" if scores else "purchase", purchase.pk)
    context = {"purchase": purchase, "form": form, "conflicts": conflicts}
    return render(request, "scorecards/declare.html", context)


@require_form_methods
def start(request: Request, purchase_id: int) -> HttpResponse:
    purchase = results.load(access.purchase(request.user, purchase_id, Role.LEAD))
    found = [result for result in results.of_purchase(purchase) if result.markable]
    scorers = purchase.holders(Role.SCORER)
    form = StartForm(posted(request), results=found, scorers=scorers)
    if form.is_valid():
        with form.catching_refusals():
            round = rounds.start(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, f"{round} has started.")
            return redirect("scoring", purchase.pk)
    context = {
        "purchase": purchase,
        "form": form,
        "found": found,
        "too_few": len(scorers) < 2,
        "outstanding": purchase.offers.filter(state__in=[Offer.State.AWAITED, Offer.State.SEALED]),
    }
    return render(request, "scorecards/start.html", context)


@require_POST
def remind(request: Request, round_id: int) -> HttpResponse:
    round = access.scoring_round(request.user, round_id, Role.LEAD)
    names = " and ".join(map(str, rounds.remind(actor=request.user, round=round)))
    how = "by mail" if settings.MAIL_IS_SET_UP else "on the home page only, as mail is not set up"
    messages.success(request, f"Reminded {names} {how}.")
    return redirect("scoring", round.purchase_id)


@require_form_methods
def drop(request: Request, round_id: int) -> HttpResponse:
    round = access.scoring_round(request.user, round_id, Role.LEAD)
    return _ask(request, round, DropForm(posted(request), round=round), "scorecards/drop.html")


@require_form_methods
def replace(request: Request, round_id: int) -> HttpResponse:
    round = access.scoring_round(request.user, round_id, Role.LEAD)
    form = ReplaceForm(posted(request), round=round, leaving=request.GET.get("scorer", ""))
    return _ask(request, round, form, "scorecards/replace.html")


@require_safe
def change(request: Request, change_id: int) -> HttpResponse:
    found = access.round_change(request.user, change_id)
    purchase = found.round.purchase
    open_to_me = found.is_waiting and purchase.is_open
    is_approver = Role.APPROVER in roles(request.user, purchase)
    context = {
        "purchase": purchase,
        "change": found,
        "may_confirm": open_to_me and is_approver and request.user != found.asked_by,
        "may_withdraw": open_to_me and request.user == found.asked_by,
    }
    return render(request, "scorecards/change.html", context)


@require_POST
def decide(request: Request, change_id: int, confirm: bool) -> HttpResponse:
    found = access.decidable_change(request.user, change_id)
    changes.decide(actor=request.user, change=found, confirm=confirm)
    messages.success(request, f"The request to {found} is {found.state}.")
    return redirect("scoring", found.round.purchase_id)


def _ask(request: Request, round: Round, form: DropForm, template: str) -> HttpResponse:
    if form.is_valid():
        with form.catching_refusals():
            changes.ask(actor=request.user, round=round, **form.cleaned_data)
            messages.success(request, "The request was sent to the approvers.")
            return redirect("scoring", round.purchase_id)
    return render(request, template, {"purchase": round.purchase, "round": round, "form": form})
