from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from core.documents import plain
from core.forms import Form, NumberField, ReasonField, explained
from procurement.selectors import defaults
from scorecards.models import CriteriaDraft
from scorecards.rules.rubric import SCALE, Criterion, Rubric

KNOCK_OUTS = [("", "None"), *((mark, f"Under {mark}") for mark in SCALE[1:])]


def weight_field(label: str, initial: Decimal) -> NumberField:
    faults = ("invalid", "min_value", "max_value", "max_digits", "max_whole_digits")
    return NumberField(
        label=label,
        initial=initial,
        required=False,
        min_value=0,
        max_value=100,
        decimal_places=4,
        error_messages=dict.fromkeys(faults, "Give a number from 0 to 100, such as 12.5."),
    )


class CriteriaForm(Form):
    """The gate levels and, where the approach scores, the rubric."""

    revision = forms.IntegerField(widget=forms.HiddenInput)
    required_gates = forms.TypedMultipleChoiceField(
        coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: QueryDict | None, *, draft: CriteriaDraft) -> None:
        initial = {"revision": draft.revision, "required_gates": draft.required_gates}
        super().__init__(data, initial=initial)
        gates = [
            (g.number, explained(f"{g.number}. {g.title}", g.question)) for g in defaults.gates()
        ]
        self.set_choices("required_gates", gates)
        self.start = draft.lockable
        if self.start:
            self._add_rubric(self.start, draft.purchase.currency)

    def _add_rubric(self, rubric: Rubric, currency: str) -> None:
        for name, mark in (("best_price", 5), ("worst_price", 0)):
            self.fields[name] = NumberField(
                label=f"Cost that earns a {mark}",
                unit=f"{currency} per usable hour",
                initial=getattr(rubric, name),
                required=False,
                min_value=0,
            )
        self.fields["notes_required"] = forms.BooleanField(
            label="Require a note with every mark",
            help_text="Otherwise a note is required only for a mark below a knock-out.",
            initial=rubric.notes_required,
            required=False,
        )
        for item in rubric.criteria:
            fields = {f"{item.key}.{name}": field for name, field in _fields(item).items()}
            self.fields.update(fields)
            self.row_names.update(dict.fromkeys(fields, item.name or "New criterion"))

    @property
    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for item in self.start.criteria if self.start else []:
            row = {
                name: self[f"{item.key}.{name}"]
                for name in ("name", "weight", "knock_out", "skipped")
            }
            levels = [self[f"{item.key}.{mark}"] for mark in SCALE]
            rows.append({**row, "criterion": item, "levels": levels})
        return rows

    def rubric(self) -> Rubric | None:
        if not self.start:
            return None
        data = self.cleaned_data
        criteria = [
            Criterion(
                key=item.key,
                name=data[f"{item.key}.name"],
                weight=data[f"{item.key}.weight"] or Decimal(0),
                knock_out=data[f"{item.key}.knock_out"],
                applies=not data[f"{item.key}.skipped"],
                levels=[data[f"{item.key}.{mark}"] for mark in SCALE],
            )
            for item in self.start.criteria
        ]
        own = {name: data[name] for name in ("best_price", "worst_price", "notes_required")}
        return self.start.model_copy(update={"criteria": criteria, **own})


def _fields(item: Criterion) -> dict[str, forms.Field]:
    return {
        "name": forms.CharField(
            label="Criterion", initial=item.name, max_length=200, required=False
        ),
        "weight": weight_field("Weight", item.weight),
        "knock_out": forms.TypedChoiceField(
            label="Knock-out",
            initial=item.knock_out,
            choices=KNOCK_OUTS,
            coerce=int,
            empty_value=None,
            required=False,
        ),
        "skipped": forms.BooleanField(
            label="Not applicable to this purchase",
            help_text="No offer is marked on it, and the other weights must total 100.",
            initial=not item.applies,
            required=False,
        ),
        **{
            str(mark): forms.CharField(label=f"Mark {mark}", initial=text, required=False)
            for mark, text in enumerate(item.levels)
        },
    }


class LockForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class RelockForm(LockForm):
    reason = ReasonField()
    wording_only = forms.BooleanField(
        required=False,
        label="This only corrects wording",
        help_text="A correction is logged, and reopens no marks.",
    )


class SaveForm(Form):
    name = forms.CharField(
        max_length=200,
        help_text="Every colleague can see it and start from it. The price range is not saved.",
    )


class ImportForm(Form):
    file = forms.FileField(label="Rubric file", help_text="YAML, as downloaded from this page.")


class WhatIfForm(Form):
    def __init__(self, data: QueryDict | None, *, rubric: Rubric) -> None:
        super().__init__(data)
        for item in rubric.scored:
            self.fields[item.key] = weight_field(item.name, item.weight)
            # A weight that is left blank stays as it was locked.
            self.fields[item.key].widget.attrs["placeholder"] = plain(item.weight)

    @property
    def weights(self) -> dict[str, Decimal]:
        return {key: value for key, value in self.cleaned_data.items() if value is not None}
