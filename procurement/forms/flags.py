from django import forms
from django.http import QueryDict

from core.forms import ReasonForm, explained
from procurement.rules.flags import FlagState
from procurement.selectors.red_flags import FlagLine


class FlagForm(ReasonForm):
    revision = forms.IntegerField(widget=forms.HiddenInput, initial=0)
    confirmed = forms.TypedChoiceField(
        label="Decision", coerce=lambda value: value == "True", widget=forms.RadioSelect
    )
    field_order = ["confirmed", "reason"]

    def __init__(self, data: QueryDict | None, *, line: FlagLine) -> None:
        super().__init__(data, initial={"revision": line.decision.revision if line.decision else 0})
        effect = (
            "This disqualifies the offer."
            if line.flag.ends
            else "The offer stays in, with a warning on the record."
        )
        choices = [(True, explained("Confirm", effect))]
        if line.state != FlagState.NOT_RAISED:
            choices.append(
                (False, explained("Dismiss", "It does not apply, or has been resolved."))
            )
        else:
            self.initial["confirmed"] = True
        self.set_choices("confirmed", choices)
