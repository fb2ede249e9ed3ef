from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from core.errors import DomainError
from core.forms import Form, TextField, explained
from procurement.rules import bank_editing
from procurement.rules.lists import joined, listed
from procurement.rules.questions import NO, YES, Bank, Kind, Part, Question
from procurement.rules.spec import Requirement
from procurement.selectors import defaults

FIELD = ("label", "kind", "unit", "options", "requirement")
#: Blank rows on the question's form. Saving and opening it again gives as many more.
SPARE_FIELDS = 3
ALL = "*"


class RevisionForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class NamingForm(Form):
    title = forms.CharField(max_length=200, label="Name of the bank")
    summary = forms.CharField(required=False, label="What it is for (optional)")


class RenamingForm(NamingForm, RevisionForm):
    pass


class ChoosingForm(RevisionForm):
    """Tick boxes for the questions asked now, and for those of every bank that are not."""

    def __init__(
        self, data: QueryDict | None, *, bank: Bank, revision: int, library: Mapping[str, Bank]
    ) -> None:
        super().__init__(data, initial={"revision": revision})
        self.bank = bank
        self.offered = {"asked": bank.questions}
        self._offer("asked", "Current questions", "Untick a question to remove it.")
        self.initial["asked"] = [question.key for question in bank.questions]
        for key, other in library.items():
            if unasked := [item for item in other.questions if item not in bank.questions]:
                self.offered[f"bank-{key}"] = unasked
                self._offer(f"bank-{key}", other.title, other.summary)

    def chosen(self) -> Bank:
        """The ticked questions. A bank's version replaces a question with the same key."""
        picked = {
            question.key: question
            for name, questions in self.offered.items()
            for question in questions
            if {question.key, ALL} & set(self.cleaned_data[name])
        }
        return bank_editing.with_questions(self.bank, picked.values())

    def _offer(self, name: str, label: str, hint: str) -> None:
        questions, is_bank = self.offered[name], name != "asked"
        asked = {question.key for question in self.bank.questions}
        choices: list[tuple[str, str]] = [(ALL, "All of these")] if is_bank else []
        for item in questions:
            note = " (in place of your wording)" if is_bank and item.key in asked else ""
            choices.append((item.key, explained(item.title + note, item.text)))
        self.fields[name] = forms.MultipleChoiceField(
            label=f"{label} ({len(questions)})",
            help_text=hint,
            required=False,
            widget=forms.CheckboxSelectMultiple,
            choices=choices,
        )


class QuestionForm(RevisionForm):
    title = forms.CharField(max_length=200, help_text="A few words, for tables and headings.")
    text = TextField(
        label="Wording",
        required=False,
        help_text="What the vendor will read. Ask for a measured figure.",
    )
    gates = forms.TypedMultipleChoiceField(
        label="Show the answer beside these gates",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "inline"}),
    )
    criteria = forms.MultipleChoiceField(
        label="Show it beside these scoring criteria",
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "inline"}),
    )

    def __init__(
        self,
        data: QueryDict | None,
        *,
        bank: Bank,
        revision: int,
        question: Question | None,
        requirements: Sequence[Requirement],
    ) -> None:
        super().__init__(data, initial={"revision": revision, **dict(question or {})})
        self.bank, self.question = bank, question
        self.parts: list[Part | None] = [
            *(question.parts if question else []),
            *[None] * SPARE_FIELDS,
        ]
        self.set_choices(
            "gates", [(it.number, f"{it.number}. {it.title}") for it in defaults.gates()]
        )
        questions = [*defaults.bank().questions, *bank.questions]
        criteria = sorted({key for item in questions for key in item.criteria})
        self.set_choices("criteria", [(key, _in_words(key)) for key in criteria])
        limits = {item.key: item.label for item in requirements if item.label}
        for at, part in enumerate(self.parts):
            self.fields |= {f"p{at}-{name}": it for name, it in _part_fields(part, limits).items()}

    def rows(self) -> list[dict[str, Any]]:
        """A spare row stays folded away until it, or one after it, is used."""
        typed = [
            at
            for at in range(len(self.parts))
            if any(self[f"p{at}-{n}"].value() for n in ("label", "unit", "options"))
        ]
        last = max([*typed, len(self.parts) - SPARE_FIELDS - 1, 0])
        return [
            {"number": at + 1, "is_spare": at > last}
            | {name: self[f"p{at}-{name}"] for name in FIELD}
            for at in range(len(self.parts))
        ]

    def has_standard_fields(self) -> bool:
        return any(field.disabled for field in self.fields.values())

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        taken = {item.key for item in self.bank.questions} | {item.key for item in self.bank.parts}
        parts = []
        for at, old in enumerate(self.parts):
            try:
                if part := self._part(at, old, taken):
                    taken.add(part.key)
                    parts.append(part)
            except DomainError as error:
                self.add_error(f"p{at}-label", error.message)
        if not parts and not self.errors:
            self.add_error("p0-label", "Name at least one thing for the vendor to fill in.")
        if not self.errors:
            key = (
                self.question.key if self.question else bank_editing.new_key(values["title"], taken)
            )
            typed = {name: values[name] for name in ("title", "text", "gates", "criteria")}
            with self.catching_refusals():
                question = Question.parse({"key": key, "parts": parts, **typed})
                values["bank"] = bank_editing.put(self.bank, question)
        return values

    def _part(self, at: int, old: Part | None, taken: set[str]) -> Part | None:
        typed = {name: self.cleaned_data[f"p{at}-{name}"] for name in FIELD}
        if not typed["label"]:
            if not old and (typed["unit"] or typed["options"]):
                raise DomainError("Name this field.")
            return None
        options = listed(typed["options"])
        still = [YES, NO] if typed["kind"] == Kind.YES_NO else options
        flags = (
            {option: flag for option, flag in old.flags.items() if option in still} if old else {}
        )
        words = f"{self.cleaned_data['title']} {typed['label']}"
        key = old.key if old else bank_editing.new_key(words, taken)
        return Part.parse({**typed, "key": key, "options": options, "flags": flags})


def _part_fields(part: Part | None, limits: Mapping[str, str]) -> dict[str, forms.Field]:
    requirements = {"": "Nothing", **limits}
    if part:
        # It may point at a requirement that this spec lacks, and must not lose that by an edit.
        requirements.setdefault(part.requirement, _in_words(part.requirement))
    fields = {
        "label": forms.CharField(label="Field", max_length=200),
        "kind": forms.ChoiceField(label="Kind", choices=[(it.value, it.label) for it in Kind]),
        "unit": forms.CharField(label="Unit", max_length=30),
        "options": forms.CharField(label="Options, for a choice"),
        "requirement": forms.ChoiceField(label="Checked against", choices=[*requirements.items()]),
    }
    stored = {**part.to_json(), "options": joined(part.options)} if part else {}
    for name, field in fields.items():
        field.required, field.initial = False, stored.get(name)
    if part and part.key in defaults.standard_parts():
        fields["kind"].disabled = fields["unit"].disabled = True
        fields["options"].disabled = part.kind != Kind.CHOICES
    return fields


def _in_words(key: str) -> str:
    return key.replace("_", " ").capitalize()
