from typing import Any

from django import forms
from django.utils import timezone

from core.forms import Form, ReasonForm, TextField
from procurement.selectors import defaults


class MomentField(forms.DateTimeField):
    widget = forms.DateTimeInput({"type": "datetime-local", "class": "moment"}, "%Y-%m-%dT%H:%M")

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.unit = timezone.get_default_timezone_name()


class VendorListForm(Form):
    vendors = TextField(
        rows=6,
        label="Vendors, one per line",
        help_text="The vendor, then a contact's name and email if you have them, separated by "
        "commas. You can paste rows from a spreadsheet.",
    )


class IssueForm(Form):
    deadline = MomentField(help_text="You can extend it later.")
    note = TextField(label="A note to every vendor (optional)", required=False)


class ExtensionForm(ReasonForm):
    field_order = ["deadline"]

    deadline = MomentField(label="New deadline")


class AdmissionForm(ReasonForm):
    field_order = ["until"]

    until = MomentField(label="They may submit until")


class ReconfirmationForm(Form):
    reason = TextField(
        label="How the vendor confirmed",
        help_text="For example, by email or on a call. It appears on the record.",
    )


class ClarificationForm(Form):
    wording = TextField(
        label="The question, as every vendor will read it",
        help_text="Remove anything that identifies who asked.",
    )
    answer = TextField()


def gate_choices() -> list[tuple[int, str]]:
    return [(gate.number, f"{gate.number}. {gate.title}") for gate in defaults.gates()]


class EvidenceRequestForm(Form):
    gates = forms.TypedMultipleChoiceField(
        coerce=int,
        choices=gate_choices,
        widget=forms.CheckboxSelectMultiple,
    )
    message = TextField(
        label="What you need",
        help_text="The vendor sees this message, but not your result or note.",
    )
