from django import forms
from django.conf import settings
from django.http import QueryDict

from core.errors import DomainError
from core.forms import Form, RevisionField, TextField, explained
from core.services import files
from procurement import access
from procurement.models import GateJudgement, Offer, Purchase
from procurement.rules.gate_file import GateFile
from procurement.rules.gates import NUMBERS, Result, allowed_results
from procurement.selectors import defaults

HINTS = {
    Result.PASS: "The evidence supports it.",
    Result.PASS_WITH_NOTE: "It passes, with a point to note.",
    Result.PARTIAL: "Partly met. On a required gate, this puts the offer on hold.",
    Result.NOT_CLAIMED: "The data has no robot actions. This fails if the spec needs them.",
    Result.OUTSTANDING: "Not supplied yet. On a required gate, this puts the offer on hold.",
    Result.FAIL: "On a required gate, this disqualifies the offer.",
}


class JudgementForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput, initial=0)
    result = forms.TypedChoiceField(coerce=Result, widget=forms.RadioSelect)
    note = TextField(required=False, help_text="Required unless the result is Pass.")
    is_condition = forms.BooleanField(
        required=False,
        label="Make the note a contract condition",
        help_text="Use this with “Pass with note” when the data is not recorded yet.",
    )

    def __init__(self, data: QueryDict | None, *, gate: int, current: GateJudgement | None) -> None:
        super().__init__(
            data, initial=forms.model_to_dict(current, self.base_fields) if current else {}
        )
        results = allowed_results(gate)
        self.set_choices("result", [(r.value, explained(r.label, HINTS[r])) for r in results])

    def keep(self, typed: QueryDict) -> None:
        """Show what was typed, without judging it yet."""
        self.initial = {name: typed.get(name) for name in self.fields}


class EvidenceForm(Form):
    file = forms.FileField(label="Add a file")


class ImportForm(Form):
    file = forms.FileField(label="Gate review", help_text="A YAML file, as Tengate exports it.")


class ConfirmImportForm(Form):
    review = forms.CharField(widget=forms.HiddenInput, max_length=settings.MAX_BODY_BYTES)
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def clean_review(self) -> GateFile:
        try:
            return GateFile.from_yaml(self.cleaned_data["review"], **files.yaml_limits())
        except DomainError as error:
            raise forms.ValidationError(error.message) from error


class PassForm(Form):
    gates = forms.TypedMultipleChoiceField(
        coerce=int, choices=[(number, number) for number in NUMBERS], required=False
    )


class PassesForm(Form):
    """Each tick is "offer:gate"."""

    passes = forms.MultipleChoiceField(
        label="Gates", error_messages={"required": "Tick those that pass."}
    )

    def __init__(self, data: QueryDict | None, *, offers: list[Offer]) -> None:
        super().__init__(data)
        self.cells = {f"{offer.pk}:{gate}": (offer, gate) for offer in offers for gate in NUMBERS}
        self.set_choices("passes", [(key, key) for key in self.cells])
        self.fields["passes"].error_messages["invalid_choice"] = (
            "An offer dropped out since you opened this page. Check the rest, and send them again."
        )

    def clean_passes(self) -> dict[Offer, list[int]]:
        passes: dict[Offer, list[int]] = {}
        for offer, gate in (self.cells[key] for key in self.cleaned_data["passes"]):
            passes.setdefault(offer, []).append(gate)
        return passes


class AssignmentForm(Form):
    revision = RevisionField()

    def __init__(self, data: QueryDict | None, *, purchase: Purchase) -> None:
        assigned = {str(item.gate): item.person_id for item in purchase.gate_assignments.all()}
        super().__init__(data, initial=assigned | {"revision": purchase.assignments_revision})
        people = {str(it.pk): it for it in purchase.team if access.may_hold_gates(it, purchase)}
        for gate in defaults.gates():
            self.fields[str(gate.number)] = forms.TypedChoiceField(
                label=f"{gate.number}. {gate.title}",
                choices=[("", "The lead"), *((pk, str(person)) for pk, person in people.items())],
                coerce=people.get,
                empty_value=None,
                required=False,
            )
