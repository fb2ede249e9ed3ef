from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from core.documents import plain
from core.forms import Form, NumberField, TextField
from procurement.rules.questions import Answers, Bank, Kind, Part, Question
from procurement.services.purchases import checked_currency


class VendorForm(Form):
    name = forms.CharField(
        label="Vendor", max_length=200, widget=forms.TextInput({"list": "vendors"})
    )
    contact_name = forms.CharField(
        label="Contact's name (optional)", max_length=120, required=False
    )
    contact_email = forms.EmailField(
        label="Contact's email (optional)", max_length=254, required=False
    )


class AnswersForm(Form):
    """One field for each part of each question. Every one may be left blank."""

    currency = forms.CharField(
        label="Currency of the prices", max_length=3, widget=forms.TextInput({"class": "short"})
    )

    def __init__(
        self, data: QueryDict | None, *, bank: Bank, answers: Answers, **kwargs: Any
    ) -> None:
        super().__init__(data, **kwargs)
        self.bank = bank
        self.initial["currency"] = answers.currency
        for question in bank.questions:
            self.fields[f"withheld-{question.key}"] = forms.BooleanField(
                label="Will not state", required=False, initial=question.key in answers.withheld
            )
        for part in bank.parts:
            self.fields[f"answer-{part.key}"] = _field(part)
            self.initial[f"answer-{part.key}"] = answers.values.get(part.key)

    def questions(self) -> Iterator[tuple[Question, list[forms.BoundField], forms.BoundField]]:
        for question in self.bank.questions:
            fields = [self[f"answer-{part.key}"] for part in question.parts]
            yield question, fields, self[f"withheld-{question.key}"]

    def clean_currency(self) -> str:
        with self.catching_refusals():
            return checked_currency(self.cleaned_data["currency"])
        return ""

    def answers(self) -> Answers:
        typed = {part.key: self.cleaned_data[f"answer-{part.key}"] for part in self.bank.parts}
        return Answers(
            currency=self.cleaned_data["currency"],
            values={
                key: plain(value) if isinstance(value, Decimal) else value
                for key, value in typed.items()
                if value not in (None, "", [])
            },
            withheld=[q.key for q in self.bank.questions if self.cleaned_data[f"withheld-{q.key}"]],
        )


class EntryForm(AnswersForm):
    """The buyer's copy of the form, which can also revise an offer."""

    replaces = forms.IntegerField(widget=forms.HiddenInput)
    reason = TextField(
        label="Why the offer changes",
        help_text="A negotiated price, say, or a slip in typing. Printed on the record.",
        required=False,
    )


def _field(part: Part) -> forms.Field:
    common: dict[str, Any] = {"label": part.label, "required": False}
    choices = [(option, option) for option in part.choices]
    if part.kind == Kind.PERCENTAGE:
        wrong = dict.fromkeys(("min_value", "max_value"), "Give a percentage from 0 to 100.")
        return NumberField(unit="%", min_value=0, max_value=100, error_messages=wrong, **common)
    if part.kind.is_numeric:
        wrong = {"min_value": "Give a number that is not negative."}
        return NumberField(unit=part.unit, min_value=0, error_messages=wrong, **common)
    if part.kind == Kind.CHOICES:
        widget = forms.CheckboxSelectMultiple({"class": "inline"})
        return forms.MultipleChoiceField(choices=choices, widget=widget, **common)
    if choices:
        return forms.ChoiceField(choices=[("", "Not stated"), *choices], **common)
    return TextField(rows=2, **common)
