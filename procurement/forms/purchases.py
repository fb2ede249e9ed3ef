from typing import Any

from django import forms

from core import access as core_access
from core.forms import Form, RevisionField, explained
from core.models import User
from procurement.models import Approach, Purchase, Role
from procurement.selectors import vacancies

APPROACH_HINTS = {
    Approach.HYBRID: "Request proposals from 5 to 8 vendors, then pilot the best one or two.",
    Approach.RFP: "Request proposals, check and score them. No pilot.",
    Approach.PILOT_FIRST: "Check one or two vendors that you already know, and run a pilot.",
    Approach.INFORMAL: "A short spec and quotes. For less than 20 hours of data.",
}
ROLE_HINTS = {
    Role.LEAD: "Writes the spec, handles offers, judges gates, runs pilots, proposes the decision.",
    Role.SCORER: "Scores the offers alone, then agrees final marks with the other scorer.",
    Role.REVIEWER: "Reviews pilot episodes and labels.",
    Role.APPROVER: "Signs or refuses the decision.",
    Role.VIEWER: "Can read everything except sealed offers and marks.",
    Role.FINANCE: "Handles invoices and sees spend. Sees no offers or marks.",
    Role.COUNSEL: "Judges the gates that you assign to them. Sees no prices or marks.",
}


class PurchaseForm(Form):
    title = forms.CharField(max_length=200, help_text="What you are buying, in a few words.")
    approach = forms.ChoiceField(
        choices=[(key, explained(key.label, hint)) for key, hint in APPROACH_HINTS.items()],
        initial=Approach.HYBRID,
        widget=forms.RadioSelect,
    )
    tops_up_open_data = forms.BooleanField(
        label="We will also train on open datasets",
        required=False,
        help_text="Adds a step to review their licences.",
    )
    currency = forms.CharField(
        max_length=3,
        initial="USD",
        help_text="Offers are compared in this currency.",
        widget=forms.TextInput({"class": "short"}),
    )


class SettingsForm(PurchaseForm):
    revision = RevisionField()


class RolesForm(Form):
    revision = RevisionField()
    roles = forms.MultipleChoiceField(
        choices=[(role, explained(role.label, hint)) for role, hint in ROLE_HINTS.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


class MemberForm(RolesForm):
    def __init__(self, data: Any, *, user: User, purchase: Purchase) -> None:
        super().__init__(data, initial={"revision": 0})
        others = core_access.people(user).filter(is_active=True)
        self.fields["person"] = forms.ModelChoiceField(
            others.exclude(memberships__purchase=purchase), empty_label="Choose…"
        )
        self.fields["roles"].required = True
        self.order_fields(["person"])


class VacanciesForm(Form):
    """One choice for each role that the purchase still needs."""

    def __init__(self, data: Any, *, user: User, purchase: Purchase) -> None:
        super().__init__(data)
        people = core_access.people(user).filter(is_active=True)
        self.vacancies = vacancies.of_purchase(purchase)
        for name, role in self.vacancies.items():
            self.fields[name] = forms.ModelChoiceField(
                people.exclude(pk__in=[person.pk for person in purchase.holders(role)]),
                empty_label="Choose…",
                required=False,
            )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        chosen = [(values[name], role) for name, role in self.vacancies.items() if values.get(name)]
        if len(set(chosen)) < len(chosen):
            self.add_error("second_scorer", "The two scorers must be different people.")
        elif not (chosen or self.errors):
            raise forms.ValidationError("Choose at least one person.")
        return {"roles": chosen}
