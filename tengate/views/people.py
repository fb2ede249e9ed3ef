"""The administrator's pages. They span apps, since a password reset is logged in purchases."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from core import access
from core.forms import Form, RevisionField
from core.http.requests import Request, page_of, posted, require_form_methods
from core.models import User
from core.services import people, second_factor
from procurement.access import leaderless_purchases
from procurement.services import team


class PersonForm(Form):
    name = forms.CharField(max_length=120, help_text="As it should appear on records.")
    is_admin = forms.BooleanField(
        label="Administrator",
        required=False,
        help_text="Can manage accounts. Needs a role in a purchase to see it.",
    )


class PersonChangeForm(PersonForm):
    revision = RevisionField()


class InvitationForm(PersonForm):
    email = forms.EmailField(max_length=254)

    field_order = ["name", "email"]


class AddressForm(Form):
    email = forms.EmailField(max_length=254, required=False, help_text="Correct it if it is wrong.")


class LeadForm(Form):
    person = forms.ModelChoiceField(User.objects.filter(is_active=True), empty_label="Choose…")


@require_safe
def everybody(request: Request) -> HttpResponse:
    managed = access.managed_people(request.user)
    context = {
        # Each is a notice at the top. The rest appear as these get new leads.
        "leaderless": leaderless_purchases(request.user)[:5],
        "page": page_of(request, managed),
        "without_factor": managed.filter(is_active=True, authenticator=None).count(),
        "has_second_factor": access.has_second_factor(request.user),
    }
    return render(request, "people/list.html", context)


@require_safe
def activity(request: Request) -> HttpResponse:
    page = page_of(request, access.installation_entries(request.user))
    return render(request, "people/activity.html", {"page": page})


@never_cache
@require_form_methods
def invite(request: Request) -> HttpResponse:
    access.require_admin(request.user)
    form = InvitationForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            invitation = people.invite(actor=request.user, **form.cleaned_data)
            return render(request, "people/link.html", vars(invitation))
    return render(request, "people/invite.html", {"form": form})


@require_form_methods
def person(request: Request, person_id: int) -> HttpResponse:
    person = access.managed_person(request.user, person_id)
    saved = {name: getattr(person, name) for name in PersonChangeForm.base_fields}
    form = PersonChangeForm(posted(request), initial=saved)
    if form.is_valid():
        with form.catching_refusals():
            people.edit(actor=request.user, person=person, **form.cleaned_data)
            messages.success(request, f"{person} is saved.")
            return redirect("people")
    return render(request, "people/person.html", {"person": person, "form": form})


@never_cache
@require_form_methods
def invite_again(request: Request, person_id: int) -> HttpResponse:
    person = access.managed_person(request.user, person_id)
    form = AddressForm(posted(request), initial={"email": person.email})
    if form.is_valid():
        with form.catching_refusals():
            invitation = people.invite_again(actor=request.user, person=person, **form.cleaned_data)
            return render(request, "people/link.html", vars(invitation))
    return render(request, "people/invite_again.html", {"person": person, "form": form})


@never_cache
@require_POST
def reset_password(request: Request, person_id: int) -> HttpResponse:
    person = access.managed_person(request.user, person_id)
    link = team.reset_password(actor=request.user, person=person)
    return render(request, "people/link.html", {"person": person, "link": link})


@require_form_methods
def reset_second_factor(request: Request, person_id: int) -> HttpResponse:
    person = access.managed_person(request.user, person_id)
    if request.method != "POST":
        return render(request, "people/reset_factor.html", {"person": person})
    team.reset_second_factor(actor=request.user, person=person)
    messages.success(request, f"The second factor of {person} is reset.")
    return redirect("person", person.pk)


@require_POST
def require_second_factor(request: Request) -> HttpResponse:
    required = request.POST.get("required") != "no"
    second_factor.set_required(actor=request.user, required=required)
    messages.success(request, f"A second factor is now {'required' if required else 'optional'}.")
    return redirect("people")


@require_POST
def set_active(request: Request, person_id: int) -> HttpResponse:
    person = access.managed_person(request.user, person_id)
    # Anything but an explicit "no" leaves the person in.
    active = request.POST.get("active") != "no"
    people.set_active(actor=request.user, person=person, active=active)
    messages.success(request, f"{person} is {'active' if active else 'deactivated'}.")
    return redirect("people")


@require_form_methods
def appoint_lead(request: Request, purchase_id: int) -> HttpResponse:
    purchase = get_object_or_404(leaderless_purchases(request.user), pk=purchase_id)
    form = LeadForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            team.appoint_lead(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, f"{form.cleaned_data['person']} now leads “{purchase}”.")
            return redirect("people")
    return render(request, "people/appoint.html", {"leaderless": purchase, "form": form})
