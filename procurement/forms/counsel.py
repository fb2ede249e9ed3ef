from collections.abc import Collection, Sequence

from django import forms
from django.http import QueryDict

from core.forms import Form
from procurement.models import Offer
from procurement.selectors import defaults


class PacketForm(Form):
    gates = forms.TypedMultipleChoiceField(
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one gate."},
    )
    offers = forms.TypedMultipleChoiceField(
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one offer."},
    )

    def __init__(
        self,
        data: QueryDict | None,
        *,
        gates: Collection[int],
        ticked: Sequence[int],
        offers: Sequence[Offer],
    ) -> None:
        super().__init__(data, initial={"gates": ticked, "offers": [each.pk for each in offers]})
        shown = [gate for gate in defaults.gates() if gate.number in gates]
        self.set_choices("gates", [(gate.number, f"{gate.number}. {gate.title}") for gate in shown])
        self.set_choices("offers", [(each.pk, str(each)) for each in offers])
