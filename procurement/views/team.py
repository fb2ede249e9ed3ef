from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http.requests import Request, posted, require_form_methods
from core.models import User
from procurement import access
from procurement.forms.purchases import MemberForm, RolesForm, VacanciesForm
from procurement.models import Purchase, Role
from procurement.models.purchases import FULL_ROLES
from procurement.selectors import vacancies
from procurement.services import team


@require_form_methods
def members(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    if request.method == "POST":
        access.require(request.user, purchase, Role.LEAD)
    is_filling = "fill" in request.POST
    form = MemberForm(None if is_filling else posted(request), user=request.user, purchase=purchase)
    vacant = VacanciesForm(
        request.POST if is_filling else None, user=request.user, purchase=purchase
    )
    if vacant.is_bound and not vacant.fields:
        messages.info(request, "Those roles are filled already.")
        return redirect("team", purchase.pk)
    if vacant.is_valid():
        with vacant.catching_refusals(), transaction.atomic():
            for person, role in vacant.cleaned_data["roles"]:
                _add_role(request, purchase, person, role)
            messages.success(request, "The roles are saved.")
            return redirect("team", purchase.pk)
    if form.is_valid():
        with form.catching_refusals():
            team.set_roles(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, f"{form.cleaned_data['person']} is on the team.")
            return redirect("team", purchase.pk)
    may_add = access.is_lead(request.user, purchase) and purchase.state != Purchase.State.CANCELLED
    context = {
        "purchase": purchase,
        "members": [(p, [role.label for role in roles]) for p, roles in purchase.team.items()],
        "form": form if may_add else None,
        "vacant": vacant if may_add else None,
        "lacking": _lacking(purchase) if purchase.is_open else [],
    }
    return render(request, "procurement/purchases/team.html", context)


def _add_role(request: Request, purchase: Purchase, person: User, role: Role) -> None:
    team.set_roles(
        actor=request.user,
        purchase=purchase,
        person=person,
        roles=[*purchase.team.get(person, ()), role],
        revision=purchase.roles_revision(person),
    )
    purchase.refresh_from_db()


def _lacking(purchase: Purchase) -> list[str]:
    places, found = vacancies.of_purchase(purchase), []
    if "second_scorer" in places:
        found.append("two scorers" if "first_scorer" in places else "a second scorer")
    if "approver" in places:
        found.append("an approver")
    return found


@require_form_methods
def member(request: Request, purchase_id: int, person_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    person = access.colleague(request.user, purchase, person_id)
    saved = {"roles": purchase.team.get(person, []), "revision": purchase.roles_revision(person)}
    form = RolesForm(posted(request), initial=saved)
    if form.is_valid():
        with form.catching_refusals():
            team.set_roles(
                actor=request.user, purchase=purchase, person=person, **form.cleaned_data
            )
            messages.success(request, f"The roles for {person} are saved.")
            if person == request.user and FULL_ROLES.isdisjoint(form.cleaned_data["roles"]):
                return redirect("home")
            return redirect("team", purchase.pk)
    context = {"purchase": purchase, "person": person, "form": form}
    return render(request, "procurement/purchases/member.html", context)
