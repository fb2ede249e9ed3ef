from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.forms import Form
from core.http.requests import Request
from procurement import access
from procurement.models import Role
from tengate.dashboard import search

SHOWN_OF_EACH = 6


class SearchForm(Form):
    q = forms.CharField(required=False, max_length=search.MOST_CHARACTERS)
    kind = forms.TypedChoiceField(choices=search.Kind.choices, coerce=search.Kind, required=False)

    def clean_q(self) -> str:
        if fault := search.fault(self.cleaned_data["q"]):
            raise forms.ValidationError(fault)
        return self.cleaned_data["q"]


@access.admits(Role.FINANCE, Role.COUNSEL)
@require_safe
def results(request: Request) -> HttpResponse:
    form, groups, kind = SearchForm(request.GET), [], None
    if form.is_valid() and (text := form.cleaned_data["q"]):
        kind = form.cleaned_data["kind"]
        kinds, limit = ([kind], search.MOST_HITS) if kind else (list(search.Kind), SHOWN_OF_EACH)
        groups = search.find(request.user, text, kinds=kinds, limit=limit)
    context = {
        "searched": request.GET.get("q", "").strip(),
        "faults": [message for messages in form.errors.values() for message in messages],
        "groups": groups,
        "kind": kind,
    }
    return render(request, "site/search.html", context)
