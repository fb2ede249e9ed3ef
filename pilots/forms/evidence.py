from typing import Any

from django import forms

from core.forms import Form, NumberField, ReasonField, TextField, explained
from pilots.services.reports import MEASURABLE_GATES
from procurement.selectors import defaults


class LoaderTimeForm(Form):
    hours = NumberField(label="Time spent", unit="hours", help_text="Eight hours count as one day.")
    note = TextField(label="What took the time", required=False, rows=2)


class RunLinkForm(Form):
    link = forms.CharField(
        label="Link to the run",
        required=False,
        widget=forms.URLInput,
        help_text="Such as its page in your experiment tracker. The vendor does not see it.",
    )


class EvaluationsForm(RunLinkForm):
    field_order = ["candidate", "baseline", "same_seed", "link"]

    candidate = forms.FileField(label="Candidate's eval_info.json")
    baseline = forms.FileField(label="Baseline's eval_info.json")
    same_seed = forms.BooleanField(
        label="Both ran with the same --seed",
        required=False,
        help_text="Pairs the trials by their order. Files that list their seeds are paired anyway.",
    )


class ReturnForm(Form):
    reason = ReasonField(help_text="The vendor reads it, and it is printed on the record.")


class RulingForm(Form):
    usable = forms.TypedChoiceField(
        label="Count it as",
        choices=[("yes", "Usable"), ("no", "Rejected")],
        coerce=lambda value: value == "yes",
        widget=forms.RadioSelect({"class": "inline"}),
    )
    reason = ReasonField(
        help_text="Printed on the record. The vendor reads the reason for a rejection."
    )


class LotDecisionForm(Form):
    accept = forms.TypedChoiceField(
        label="Decision",
        choices=[
            ("yes", explained("Accept the lot", "Its payable hours count towards the order.")),
            (
                "no",
                explained(
                    "Send it back",
                    "Nothing is payable. The vendor can repair it and send it again.",
                ),
            ),
        ],
        coerce=lambda value: value == "yes",
        widget=forms.RadioSelect,
    )
    reason = TextField(
        required=False,
        help_text="Required unless you accept a lot that passed. If you send it back, "
        "the vendor sees this.",
    )


class EndContractForm(Form):
    reason = ReasonField(help_text="")


class GateEvidenceForm(Form):
    gates = forms.TypedMultipleChoiceField(coerce=int, widget=forms.CheckboxSelectMultiple)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        measurable = [gate for gate in defaults.gates() if gate.number in MEASURABLE_GATES]
        self.set_choices("gates", [(g.number, f"{g.number}. {g.title}") for g in measurable])
