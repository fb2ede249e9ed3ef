from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.forms.purchases import MemberForm, RolesForm
from procurement.models import Purchase, Role, Stage
from procurement.models.purchases import FULL_ROLES
from procurement.services import team


@require_form_methods
def members(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    if request.method == "POST":
        access.require(request.user, purchase, Role.LEAD)
    form = MemberForm(posted(request), user=request.user, purchase=purchase)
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
        "lacking": _lacking(purchase) if purchase.is_open else [],
    }
    return render(request, "procurement/purchases/team.html", context)


def _lacking(purchase: Purchase) -> list[str]:
    found = []
    if purchase.has_stage(Stage.SCORING) and (scorers := len(purchase.holders(Role.SCORER))) < 2:
        found.append("a second scorer" if scorers else "two scorers")
    if not purchase.holders(Role.APPROVER):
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
            messages.success(request, f"The roles of {person} are saved.")
            if person == request.user and FULL_ROLES.isdisjoint(form.cleaned_data["roles"]):
                return redirect("home")
            return redirect("team", purchase.pk)
    context = {"purchase": purchase, "person": person, "form": form}
    return render(request, "procurement/purchases/member.html", context)
