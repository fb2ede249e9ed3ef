from django import forms
from django.http import QueryDict

from core.forms import Form, NumberField, TextField, explained
from procurement.models.planning import OpenDataset
from procurement.rules.planning import LEAST, SYMPTOMS


def _count(label: str, initial: int, low: int, high: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, initial=initial, min_value=low, max_value=high)


class Calculator(Form):
    """Filled from the address, or else with an example, so that there is always a result."""

    def __init__(self, query: QueryDict) -> None:
        example = {name: field.initial for name, field in self.base_fields.items()}
        super().__init__(query if query.keys() & example.keys() else example)


class AdviceForm(Calculator):
    hours = NumberField(label="Usable hours that you need", min_value=LEAST, initial=1000)
    budget = NumberField(label="Yearly budget", unit="USD", min_value=0, initial=90000)
    shortlist = _count("Vendors that you already trust", 0, 0, 100)
    can_pilot = forms.BooleanField(
        label="We have evaluation tasks, and an engineer-week for a pilot",
        required=False,
        initial=True,
    )
    open_data = forms.BooleanField(label="We can pretrain on open datasets", required=False)


class DiagnosisForm(Form):
    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        choices = [("true", "Yes"), ("false", "No")]
        for key, (question, _) in SYMPTOMS.items():
            widget = forms.RadioSelect({"class": "inline"}, choices=choices)
            self.fields[key] = forms.NullBooleanField(label=question, widget=widget)


class QaForm(Calculator):
    monthly_hours = NumberField(label="Hours per month", min_value=LEAST, initial=200)
    vendors = _count("Vendors", 1, 1, 100)


class RigForm(Calculator):
    price = NumberField(label="Price of a rig", unit="USD", min_value=0, initial=20000)
    months = _count("Months in service", 18, 1, 600)
    days = _count("Working days per month", 22, 1, 31)
    shifts = _count("Shifts per day", 2, 1, 24)
    hours = NumberField(label="Hours per shift", min_value=LEAST, max_value=24, initial=8)
    utilisation = NumberField(
        label="Time spent recording", unit="%", min_value=LEAST, max_value=100, initial=70
    )


class DatasetForm(Form):
    name = forms.CharField(label="Another dataset", max_length=200)


class LicenceForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    licence = TextField(
        label="Licence",
        rows=2,
        help_text="Its name, and where you read it. A pooled set may have one for each part.",
    )
    verdict = forms.ChoiceField(
        label="May you train your model on it?",
        widget=forms.RadioSelect,
        choices=[
            (verdict, explained(verdict.label, hint))
            for verdict, hint in {
                OpenDataset.Verdict.CLEARED: "The licence allows the use that you intend.",
                OpenDataset.Verdict.CONDITIONAL: "Such as attribution, or leaving parts out.",
                OpenDataset.Verdict.REJECTED: "The record will show that you ruled it out.",
            }.items()
        ],
    )
    note = TextField(label="Conditions, or why it is ruled out", required=False)
    mismatch = TextField(
        label="How its robots and tasks differ from yours",
        required=False,
        help_text="The data that you buy needs to cover this gap.",
    )
