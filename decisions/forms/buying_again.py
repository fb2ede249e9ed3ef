from typing import Any

from django import forms
from django.http import QueryDict

from core.documents import plain
from core.forms import Form, NumberField, ReasonField
from decisions.forms import DAY
from decisions.rules.further_orders import FurtherOrder
from procurement.models import Approach, Purchase
from procurement.rules.terms import Terms


class FurtherOrderForm(Form):
    usable_hours = NumberField(label="Usable hours to add", unit="hours", min_value=0)
    weekly_hours = NumberField(label="Hours per week", unit="hours", min_value=0, required=False)
    end_date = forms.DateField(label="New end date", required=False, widget=DAY)
    reason = ReasonField(label="Why", help_text="A sentence or two. Printed on the record.")

    def __init__(self, data: QueryDict | None, *, terms: Terms | None) -> None:
        weekly = terms.weekly_hours if terms else None
        super().__init__(data, initial={"weekly_hours": weekly and plain(weekly)})
        if terms and terms.end_date:
            hint = "work it out from the hours per week" if weekly else "keep it"
            self.fields["end_date"].help_text = f"Leave blank to {hint}."

    def further_order(self) -> FurtherOrder:
        return FurtherOrder.parse(self.cleaned_data)


class RepeatForm(Form):
    title = forms.CharField(max_length=200, help_text="What you are buying now, in a few words.")
    approach = forms.ChoiceField(choices=Approach.choices)
    vendors = forms.TypedMultipleChoiceField(
        label="Vendors to include",
        help_text="With their contacts. Nobody is invited until you issue the RFP.",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    with_team = forms.BooleanField(label="Keep the team, in the same roles", required=False)

    def __init__(self, data: QueryDict | None, *, earlier: Purchase) -> None:
        offers = list(earlier.offers.all())
        initial: dict[str, Any] = {"approach": earlier.approach, "with_team": True}
        super().__init__(data, initial=initial | {"vendors": [each.pk for each in offers]})
        self.set_choices("vendors", [(each.pk, str(each)) for each in offers])
        people = [str(person) for person in earlier.team if person.is_active]
        self.fields["with_team"].help_text = ", ".join(people)
