"""Inviting several people from a pasted list."""

import re

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from core import access
from core.errors import DomainError
from core.forms import Form, TextField
from core.http.requests import Request, posted, require_form_methods
from core.services import people
from tengate.views.people import InvitationForm

MAX_PEOPLE = 20
_ADDRESS = re.compile(r"[^\s<>,;]+@[^\s<>,;]+")


class ListForm(Form):
    people = TextField(
        rows=6,
        label="People, one per line",
        help_text="A name and an email address. You can paste rows from a spreadsheet.",
    )

    def clean_people(self) -> list[dict[str, str]]:
        found = []
        for number, line in enumerate(self.cleaned_data["people"].splitlines(), start=1):
            if not line.strip():
                continue
            name = " ".join(_ADDRESS.sub("", line).strip(' \t,;<>"').split())
            email = " ".join(_ADDRESS.findall(line))
            if not (name and email):
                raise forms.ValidationError(f"Line {number} needs a name and an email address.")
            one = InvitationForm({"name": name, "email": email})
            if not one.is_valid():
                field = next(each for each in one if each.errors)
                raise forms.ValidationError(f"Line {number}, {field.name}: {field.errors[0]}")
            found.append({key: one.cleaned_data[key] for key in ("name", "email")})
        if len(found) > MAX_PEOPLE:
            raise forms.ValidationError(f"Invite up to {MAX_PEOPLE} people at a time.")
        return found


@never_cache
@require_form_methods
def invite_several(request: Request) -> HttpResponse:
    """Each stands alone, since a mail that has gone cannot be taken back."""
    access.require_admin(request.user)
    form = ListForm(posted(request))
    if not form.is_valid():
        return render(request, "people/invite_several.html", {"form": form})
    invited, refused = [], []
    for each in form.cleaned_data["people"]:
        try:
            invited.append(people.invite(actor=request.user, **each))
        except DomainError as error:
            refused.append({**each, "cause": error.message})
    return render(request, "people/links.html", {"invited": invited, "refused": refused})
