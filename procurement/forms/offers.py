from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from core.documents import plain
from core.errors import DomainError
from core.forms import Form, NumberField, RevisionField, TextField
from procurement.models import Offer
from procurement.models.rfp import AnswerDraft, Rfp
from procurement.rules.questions import Answers, Kind, Part, Question
from procurement.rules.quote import Tier
from procurement.selectors import costs, offer_eligibility, proposals
from procurement.services.purchases import checked_currency


class ContactForm(Form):
    contact_name = forms.CharField(
        label="Contact's name (optional)", max_length=120, required=False
    )
    contact_email = forms.EmailField(
        label="Contact's email (optional)", max_length=254, required=False
    )


class ContactChangeForm(ContactForm):
    revision = RevisionField()


class VendorForm(ContactForm):
    field_order = ["name"]

    name = forms.CharField(
        label="Vendor", max_length=200, widget=forms.TextInput({"list": "vendors"})
    )


class VendorNameForm(Form):
    name = forms.CharField(max_length=200)


@dataclass(frozen=True)
class Asked:
    """One question of a form, to draw."""

    number: int
    question: Question
    fields: list[forms.BoundField]
    withheld: forms.BoundField


class AnswersForm(Form):
    """One field for each part of each question, or of those in `only`. Any may be left blank."""

    leaves_out_withheld = True

    currency = forms.CharField(
        label="Currency of the prices",
        help_text="A code such as USD, EUR or JPY.",
        max_length=3,
        widget=forms.TextInput({"class": "short"}),
    )
    revision = forms.IntegerField(widget=forms.HiddenInput, required=False, initial=0)

    def __init__(
        self,
        data: MultiValueDict[str, str] | None,
        *,
        offer: Offer,
        draft: AnswerDraft | None = None,
        only: Collection[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(data, **kwargs)
        purchase = offer.purchase
        answers = offer.answers or Answers(currency=purchase.currency)
        self.bank, self.initial["currency"] = purchase.bank, answers.currency
        self.asked = [item for item in self.bank.questions if only is None or item.key in only]
        self.parts = [p for item in self.asked for p in item.parts if p.kind != Kind.FILE]
        for question in self.asked:
            self.fields[f"withheld-{question.key}"] = forms.BooleanField(
                label="Will not state", required=False, initial=question.key in answers.withheld
            )
            number = self.bank.questions.index(question) + 1
            self.row_names.update({f"answer-{p.key}": f"Question {number}" for p in question.parts})
        spec = purchase.spec
        for part in self.parts:
            field = self.fields[f"answer-{part.key}"] = _field(part)
            field.initial = answers.values.get(part.key)
            if part.kind == Kind.MONEY:
                field.widget.attrs["data-price"] = True
            if spec and (wanted := spec.document.requirement(part.requirement)):
                field.help_text = f"Spec: {wanted.limit}"
        if draft:
            for name, field in self._drafted().items():
                values = MultiValueDict(draft.typed)
                self.initial[name] = field.widget.value_from_datadict(values, {}, name)
            self.initial["revision"] = draft.revision

    def questions(self) -> Iterator[Asked]:
        for question in self.asked:
            names = [f"answer-{part.key}" for part in question.parts]
            yield Asked(
                number=self.bank.questions.index(question) + 1,
                question=question,
                fields=[self[name] for name in names if name in self.fields],
                withheld=self[f"withheld-{question.key}"],
            )

    def clean_currency(self) -> str:
        with self.catching_refusals():
            return checked_currency(self.cleaned_data["currency"])
        return ""

    def clean(self) -> None:
        # What is not sent need not be valid.
        for question in self.asked if self.leaves_out_withheld else []:
            if self.cleaned_data.get(f"withheld-{question.key}"):
                for part in question.parts:
                    self.errors.pop(f"answer-{part.key}", None)
                    self.cleaned_data[f"answer-{part.key}"] = None

    def add_refusal(self, error: DomainError) -> None:
        """A fault that names a part of a question belongs beside that part's field."""
        keys = {part.key for part in self.parts}
        fields = {f"answer-{k}" if k in keys else k: text for k, text in error.fields.items()}
        super().add_refusal(DomainError(error.message, fields=fields))

    def answers(self) -> Answers:
        typed = {part.key: self.cleaned_data[f"answer-{part.key}"] for part in self.parts}
        return Answers(
            currency=self.cleaned_data["currency"],
            values={
                key: plain(value) if isinstance(value, Decimal) else value
                for key, value in typed.items()
                if value not in (None, "", [])
            },
            withheld=[q.key for q in self.asked if self.cleaned_data[f"withheld-{q.key}"]],
        )

    def typed(self) -> dict[str, list[str]]:
        """What was sent, valid or not, for a draft to keep."""
        sent = cast(MultiValueDict[str, str], self.data)
        typed = {name: sent.getlist(name) for name in self._drafted()}
        return {name: values for name, values in typed.items() if any(values)}

    def counter(self, name: str) -> int:
        """The value of a hidden number field, readable even while other fields have errors."""
        self.is_valid()
        return self.cleaned_data.get(name) or 0

    def _drafted(self) -> dict[str, forms.Field]:
        return {
            name: field
            for name, field in self.fields.items()
            if not (field.widget.is_hidden or isinstance(field, forms.FileField))
            # A later amendment must not find this ticked already.
            and name != "confirms_stale"
        }


class CircumstancesForm(Form):
    """Why the buyer enters answers: asked for a revision, and after the RFP has closed."""

    replaces = forms.IntegerField(widget=forms.HiddenInput)
    reason = TextField(required=False)
    late = forms.BooleanField(label="It arrived after the deadline", required=False)

    def suit(self, offer: Offer) -> Self:
        self.initial["replaces"] = offer.current.number if offer.current else 0
        rfp, reason = Rfp.for_purchase(offer.purchase), self.fields["reason"]
        if offer.current:
            reason.label = "Reason for the change"
            reason.help_text = "Such as a negotiated price or a typo. It appears on the record."
            del self.fields["late"]
        elif rfp and not rfp.takes_offers:
            reason.label = "Why it is entered after the RFP closed"
            reason.help_text = "Say when and how it reached you. It appears on the record."
        else:
            del self.fields["reason"], self.fields["late"]
        return self

    def circumstances(self) -> dict[str, Any]:
        names = {*CircumstancesForm.base_fields, "confirms_stale"}
        return {name: value for name, value in self.cleaned_data.items() if name in names}


class EntryForm(AnswersForm, CircumstancesForm):
    """The buyer's copy of the form, which can also revise an offer."""

    # A vendor's workbook or letter may withhold only part of a question.
    leaves_out_withheld = False

    confirms_stale = forms.BooleanField(
        label="The vendor has reconfirmed the answers that I leave unchanged",
        required=False,
        widget=forms.CheckboxInput({"data-transient": True}),
    )

    def __init__(self, data: QueryDict | None, *, offer: Offer, **kwargs: Any) -> None:
        super().__init__(data, offer=offer, **kwargs)
        self.suit(offer)
        if not offer_eligibility.stale_questions(offer):
            del self.fields["confirms_stale"]
        self.sheet_tiers = proposals.tiers(offer)
        if self.sheet_tiers and tuple(self.sheet_tiers) != costs.adjustment(offer).tiers:
            self.fields["tiers"] = forms.BooleanField(
                label="Use the price sheet's volume tiers in the cost",
                help_text=", ".join(
                    f"{plain(round(t.discount * 100, 2))}% off from {plain(t.from_hours)} hours"
                    for t in self.sheet_tiers
                ),
                required=False,
                initial=bool((draft := kwargs.get("draft")) and draft.typed.get("tiers")),
            )
        for question in self.asked:
            if part := question.file_part:
                held = offer.answers and offer.answers.values.get(part.key)
                self.fields[f"answer-{part.key}"] = forms.FileField(
                    label=part.label, help_text=f"Replaces {held}." if held else "", required=False
                )

    def accepted_tiers(self) -> list[Tier]:
        return self.sheet_tiers if self.cleaned_data.get("tiers") else []

    def uploads(self) -> dict[str, UploadedFile]:
        """By the key of their question."""
        names = {q.key: f"answer-{q.file_part.key}" for q in self.asked if q.file_part}
        return {key: file for key, name in names.items() if (file := self.cleaned_data[name])}


def _field(part: Part) -> forms.Field:
    common: dict[str, Any] = {"label": part.label, "required": False}
    choices = [(option, option) for option in part.choices]
    if part.kind == Kind.PERCENTAGE:
        wrong = dict.fromkeys(("min_value", "max_value"), "Give a percentage from 0 to 100.")
        return NumberField(unit="%", min_value=0, max_value=100, error_messages=wrong, **common)
    if part.kind.is_numeric:
        wrong = {"min_value": "Give a number that is not negative."}
        return NumberField(unit=part.unit_label, min_value=0, error_messages=wrong, **common)
    if part.kind == Kind.CHOICES:
        widget = forms.CheckboxSelectMultiple({"class": "inline"})
        return forms.MultipleChoiceField(choices=choices, widget=widget, **common)
    if choices:
        return forms.ChoiceField(choices=[("", "Not stated"), *choices], **common)
    return TextField(rows=2, **common)
