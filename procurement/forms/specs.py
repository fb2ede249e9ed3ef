"""The spec editor: one flat form over a whole draft."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import BadRequest
from django.http import QueryDict

from core.documents import plain
from core.errors import DomainError
from core.forms import Form, NumberField, ReasonField, TextField
from core.services import files
from procurement.models import Purchase, SpecDraft
from procurement.rules import drafting
from procurement.rules.amendments import AmendmentImpact
from procurement.rules.lists import joined, listed
from procurement.rules.spec import (
    MAX_QUESTION_LENGTH,
    QUESTION_COMPARISONS,
    Comparison,
    Level,
    Requirement,
    Section,
    Spec,
)
from procurement.selectors import defaults

OUTLINE = re.compile(r"[a-z0-9_,|]{0,10000}")
PARTS = ("label", "comparison", "limit", "unit", "level", "verified_by", "question")


class SpecForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    #: The sections and their requirements' keys, as "a,b|c". The page carries it, so that a stale
    #: edit comes back as it was typed, whatever the stored draft has become.
    outline = forms.CharField(widget=forms.HiddenInput, required=False)
    title = forms.CharField(max_length=200, required=False)
    summary = TextField(required=False, label="In one line", rows=1)
    needs_actions = forms.BooleanField(
        required=False,
        label="The data must include robot actions",
        help_text="An offer without them then fails the Robot streams gate.",
    )

    def __init__(self, data: QueryDict | None, *, draft: SpecDraft) -> None:
        initial = {**_initial(draft.document), "revision": draft.revision}
        super().__init__(data, initial=initial)
        self.removals = draft.removals
        outline = str(initial["outline"] if data is None else data.get("outline", ""))
        if not OUTLINE.fullmatch(outline) or outline.count("|") + outline.count(",") > 500:
            raise BadRequest("The outline is malformed.")
        self.keys = [list(filter(None, keys.split(","))) for keys in outline.split("|")]
        used = {key for keys in self.keys for key in keys}
        unused = [(k, r.label) for k, r in defaults.known_requirements().items() if k not in used]
        for at, keys in enumerate(self.keys):
            self.fields |= _section_fields(at, unused)
            for key in keys:
                shown = initial if data is None else data
                asks = shown.get(f"r-{key}-question") is not None
                self.fields |= _requirement_fields(key, asks=asks)
                if shown.get(f"r-{key}-comparison") in (Comparison.ONE_OF, Comparison.ALL_OF):
                    # A list of options needs room to wrap.
                    self.fields[f"r-{key}-limit"] = TextField(label="Limit", required=False, rows=1)
        # The page shows no labels, so an empty field says what belongs in it.
        for field in self.fields.values():
            if isinstance(field.widget, forms.TextInput | forms.Textarea):
                field.widget.attrs["placeholder"] = field.label or "Title"

    def _parts(self, key: str) -> list[str]:
        return [name for name in PARTS if f"r-{key}-{name}" in self.fields]

    def sections(self) -> Iterator[dict[str, Any]]:
        for at, keys in enumerate(self.keys):
            yield {
                **{name: self[f"s{at}-{name}"] for name in ("heading", "text", "new")},
                "requirements": [
                    {"key": key, **{name: self[f"r-{key}-{name}"] for name in self._parts(key)}}
                    for key in keys
                ],
            }

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        sections = [
            Section(
                heading=values[f"s{at}-heading"],
                text=values[f"s{at}-text"],
                requirements=[item for key in keys if (item := self._requirement(key))],
            )
            for at, keys in enumerate(self.keys)
        ]
        with self.catching_refusals():
            head = {name: values[name] for name in ("title", "summary", "needs_actions")}
            values["spec"] = Spec.parse({**head, "sections": sections})
        return values

    def rearranged(self, command: str) -> tuple[Spec, str]:
        """The spec after the pressed button's change, and the field to return to."""
        spec: Spec = self.cleaned_data["spec"]
        verb, place, key = [*command.split(":"), "", ""][:3]
        at = {str(at): at for at in range(len(spec.sections))}.get(place)
        match verb, at:
            case "add", int(at):
                known = defaults.known_requirements().get(self.cleaned_data[f"s{at}-new"])
                new = known or drafting.blank_requirement()
                return drafting.add_requirement(spec, at, new), f"r-{new.key}-label"
            case "add-question", int(at):
                new = drafting.blank_question()
                return drafting.add_requirement(spec, at, new), f"r-{new.key}-label"
            case "remove", int(at) if key in self.keys[at]:
                spec, removal = drafting.remove_requirement(spec, at, self.keys[at].index(key))
                self.removals.append(removal)
                return spec, f"s{at}-text"
            case "add-section", _:
                return drafting.add_section(spec), f"s{len(spec.sections)}-heading"
            case "remove-section", int(at) if len(spec.sections) > 1:
                spec, removal = drafting.remove_section(spec, at)
                self.removals.append(removal)
                return spec, f"s{max(at - 1, 0)}-heading"
            case "move-up", int(at):
                return drafting.move_section_up(spec, at), f"s{max(at - 1, 0)}-heading"
            case "put-back", _ if self.removals:
                spec, at = drafting.put_back(spec, self.removals.pop())
                return spec, f"s{at}-heading"
        return spec, ""

    def _requirement(self, key: str) -> Requirement | None:
        values = {name: self.cleaned_data.get(f"r-{key}-{name}", "") for name in self._parts(key)}
        limit = values.pop("limit")
        try:
            if Comparison(values["comparison"]).is_numeric:
                values["value"] = NumberField(required=False).clean(limit)
            else:
                values["options"] = listed(limit.replace("\n", ","))
            return Requirement.parse({"key": key, **values})
        except forms.ValidationError as error:
            fault = error.messages[0]
        except DomainError as error:
            fault = next(iter(error.fields.values()), error.message)
        # Every row has a "Limit", so the message says which.
        name = values["label"]
        self.add_error(f"r-{key}-limit", fault if name in fault else f"“{name}”: {fault}")
        return None


def _section_fields(at: int, unused: list[tuple[str, str]]) -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {
        f"s{at}-heading": forms.CharField(label="Heading", max_length=200, required=False),
        f"s{at}-text": TextField(label="Text", required=False),
        f"s{at}-new": forms.CharField(
            label="Requirement to add",
            required=False,
            widget=forms.Select(choices=[("", "A new requirement"), *unused])
            if unused
            else forms.HiddenInput,
        ),
    }
    # For the autosave's merge: sections are numbered, so another tab can move them.
    fields[f"s{at}-text"].widget.attrs["data-under"] = f"s{at}-heading"
    fields[f"s{at}-new"].widget.attrs["data-transient"] = True
    return fields


def _requirement_fields(key: str, *, asks: bool) -> dict[str, forms.Field]:
    fields = {
        "label": forms.CharField(label="Requirement", max_length=200, required=False),
        "comparison": forms.ChoiceField(
            label="Must be", choices=[(item.value, item.label) for item in Comparison]
        ),
        "limit": forms.CharField(label="Limit", required=False),
        "unit": forms.CharField(label="Unit", max_length=30, required=False),
        "level": forms.ChoiceField(label="Level", choices=[(it.value, it.label) for it in Level]),
        "verified_by": TextField(label="Verified by", required=False, rows=1),
    }
    if asks:
        fields |= {
            "comparison": forms.ChoiceField(
                label="Yes answers must be",
                choices=[(item.value, item.label) for item in QUESTION_COMPARISONS],
            ),
            "unit": forms.CharField(label="Unit", widget=forms.Select(choices=[("%", "%")])),
            "question": TextField(
                rows=1,
                label="Question for reviewers",
                max_length=MAX_QUESTION_LENGTH,
                required=False,
            ),
        }
    return {f"r-{key}-{name}": field for name, field in fields.items()}


def _initial(spec: Spec) -> dict[str, object]:
    initial: dict[str, object] = {
        "title": spec.title,
        "summary": spec.summary,
        "needs_actions": spec.needs_actions,
        "outline": "|".join(",".join(r.key for r in item.requirements) for item in spec.sections),
    }
    for at, section in enumerate(spec.sections):
        initial |= {f"s{at}-heading": section.heading, f"s{at}-text": section.text}
    for item in spec.requirements:
        limit = joined(item.options) if item.value is None else plain(item.value)
        values = {**item.to_json(), "limit": limit}
        initial |= {f"r-{item.key}-{name}": values[name] for name in PARTS}
    return {name: value for name, value in initial.items() if value is not None}


class PublishForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class RepublishForm(PublishForm):
    reason = ReasonField(label="Reason for the change")
    wording_only = forms.BooleanField(
        required=False,
        label="This only corrects wording",
        help_text="No vendor would answer differently, so nothing needs reconfirming.",
    )
    questions = forms.MultipleChoiceField(
        label="Other answers that vendors must reconfirm",
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "inline"}),
    )

    def __init__(
        self, data: QueryDict | None, *, purchase: Purchase, reach: AmendmentImpact
    ) -> None:
        super().__init__(data, initial={"revision": purchase.spec_draft.revision})
        others = [item for item in purchase.bank.questions if item.key not in reach.questions]
        self.set_choices("questions", [(item.key, item.title) for item in others])
        if reach.is_substantial:
            del self.fields["wording_only"]
        if not any(offer.state != offer.State.AWAITED for offer in purchase.offers.all()):
            del self.fields["questions"]


class CommentForm(Form):
    # Not a choice field: the comment must survive its section being renamed meanwhile.
    section = forms.CharField(label="About", max_length=200, required=False)
    text = TextField(label="Comment", error_messages={"required": "Write the comment."})

    def __init__(self, data: QueryDict | None, *, spec: Spec) -> None:
        super().__init__(data)
        headings = [(item.heading, item.heading) for item in spec.sections if item.heading]
        self.fields["section"].widget = forms.Select(choices=[("", "The whole spec"), *headings])


class ReleaseForm(Form):
    name = forms.CharField(
        label="Model release",
        max_length=200,
        help_text="Its name or tag, as your model registry has it.",
    )


class SpecFileForm(Form):
    file = forms.FileField(label="YAML file")


class ReplacementForm(PublishForm):
    """A whole spec in place of the draft, once the lead has seen what that changes."""

    spec = forms.CharField(widget=forms.HiddenInput, max_length=settings.MAX_BODY_BYTES)

    def clean_spec(self) -> Spec | None:
        with self.catching_refusals():
            return Spec.from_yaml(self.cleaned_data["spec"], **files.yaml_limits())
        return None
