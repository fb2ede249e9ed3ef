import re
from collections.abc import Sequence
from typing import Any, TypedDict

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.html import format_html

from core.forms import Form, RevisionField, TextField
from scorecards.rules.marks import Mark, Settlement
from scorecards.rules.rubric import TOP, Criterion
from scorecards.selectors.agreement_drafts import Draft
from scorecards.selectors.marking import Cell
from scorecards.selectors.results import CriterionResult

CELL_FIELD = re.compile(r"(\d+)\.(.+)\.(mark|note)")
MARKS = {"": None} | {str(mark): mark for mark in range(TOP + 1)}


def mark_field(label: str, criterion: Criterion, initial: int | None) -> forms.Field:
    """Each mark beside the evidence that earns it."""
    choices = [
        (mark, format_html("<b>{}</b> <span>{}</span>", mark, text))
        for mark, text in enumerate(criterion.levels)
    ]
    return forms.TypedChoiceField(
        label=label,
        help_text=f"Knock-out: under {criterion.knock_out} disqualifies."
        if criterion.knock_out
        else "",
        choices=choices,
        initial=initial,
        coerce=int,
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
    )


class PartialForm(Form):
    """Reads only what was sent, so that saving part of it leaves the rest."""

    def sent(self, prefix: str, *names: str) -> dict[str, Any]:
        return {
            n: self.cleaned_data[f"{prefix}.{n}"] for n in names if f"{prefix}.{n}" in self.data
        }


class MarksForm(PartialForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, *, cells: Sequence[Cell], revision: int) -> None:
        super().__init__(data, initial={"revision": revision})
        self.cells = cells
        for cell in cells:
            self.fields[f"{cell.name}.mark"] = mark_field(
                "Your mark", cell.criterion, cell.given.mark
            )
            self.fields[f"{cell.name}.note"] = TextField(
                label="Note", initial=cell.given.note, required=False, rows=2
            )

    def marks(self) -> dict[int, dict[str, Mark]]:
        marks: dict[int, dict[str, Mark]] = {}
        for cell in self.cells:
            given = Mark(**self.sent(cell.name, "mark", "note"))
            marks.setdefault(cell.offer.pk, {})[cell.criterion.key] = given
        return marks


class Autosave(TypedDict):
    revision: int
    marks: dict[int, dict[str, Mark]]


def read_autosave(data: QueryDict) -> Autosave | None:
    """What `MarksForm` would make of the data. None if anything is amiss: the form says what."""
    note = TextField(required=False, max_length=settings.MAX_TEXT_CHARACTERS)
    cells: dict[tuple[int, str], dict[str, object]] = {}
    try:
        for name, typed in data.items():
            if found := CELL_FIELD.fullmatch(name):
                value = note.clean(typed) if found[3] == "note" else MARKS[str(typed)]
                cells.setdefault((int(found[1]), found[2]), {})[found[3]] = value
        revision = int(str(data["revision"]))
    except (KeyError, ValueError, ValidationError):
        return None
    marks: dict[int, dict[str, Mark]] = {}
    for (offer, key), given in cells.items():
        marks.setdefault(offer, {})[key] = Mark.model_validate(given)
    return {"revision": revision, "marks": marks} if marks else None


class SubmitForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class AgreementForm(PartialForm):
    fingerprint = forms.CharField(widget=forms.HiddenInput)
    revision = RevisionField()

    def __init__(
        self,
        data: QueryDict | None,
        *,
        lines: Sequence[CriterionResult],
        fingerprint: str,
        draft: Draft,
    ) -> None:
        super().__init__(
            data, initial={**draft.typed, "fingerprint": fingerprint, "revision": draft.revision}
        )
        self.lines = lines
        for line in lines:
            key = line.criterion.key
            if not line.carries_over:
                self.fields[f"{key}.mark"] = mark_field("Agreed mark", line.criterion, line.agreed)
                self.fields[f"{key}.reason"] = TextField(
                    label="Reason",
                    help_text="Only your team sees this." + (" Required." if line.flags else ""),
                    initial=line.reason,
                    required=False,
                    rows=2,
                )
            self.fields[f"{key}.comment"] = TextField(
                label="Comment for the vendor",
                help_text="Optional. It can go into their debrief.",
                initial=line.comment,
                required=False,
                rows=2,
            )

    def fields_of(self, line: CriterionResult) -> dict[str, forms.BoundField]:
        names = {name: f"{line.criterion.key}.{name}" for name in Settlement.model_fields}
        return {name: self[full] for name, full in names.items() if full in self.fields}

    def typed(self) -> dict[str, str]:
        """What was sent, for a draft to keep."""
        names = [field.name for line in self.lines for field in self.fields_of(line).values()]
        return {
            name: str(self.cleaned_data[name])
            for name in names
            if name in self.data and self.cleaned_data[name] is not None
        }

    def settlements(self) -> dict[str, Settlement]:
        return {
            line.criterion.key: Settlement(**self.sent(line.criterion.key, *self.fields_of(line)))
            for line in self.lines
        }
