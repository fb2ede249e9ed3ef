"""The forms that a vendor fills in, besides their answers."""

from typing import Any

from django import forms

from core.forms import Form, PasswordField, TextField
from procurement.forms.offers import AnswersForm
from procurement.models import Purchase
from procurement.selectors import rfp_status


class PassphraseForm(Form):
    passphrase = PasswordField()


class NewPassphraseForm(Form):
    passphrase = PasswordField(
        autocomplete="new-password", help_text="At least 10 characters. A few words will do."
    )
    again = PasswordField(label="Type it again", autocomplete="new-password")

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        if not self.errors and typed["passphrase"] != typed["again"]:
            self.add_error("again", "The passphrases do not match.")
        return typed


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def __init__(self, **kwargs: Any) -> None:
        # Storing a file refuses an empty one, by name.
        super().__init__(allow_empty_file=True, **kwargs)

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        one = super().clean
        return [file for upload in data or [None] if (file := one(upload))]


class AttachmentForm(Form):
    place = forms.ChoiceField(label="What it is for")
    uploads = FilesField(label="Files")

    def __init__(self, *args: Any, purchase: Purchase, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        asked = [(q.key, q.file_part.label) for q in purchase.bank.questions if q.file_part]
        gates = [(g.number, f"Gate {g.number}: {g.title}") for g, _ in rfp_status.gates(purchase)]
        self.set_choices("place", [("", "Choose"), *asked, *gates, ("-", "Something else")])

    def clean(self) -> None:
        uploads = self.cleaned_data.get("uploads", [])
        if not self.errors and len(uploads) > 1 and self.destination().get("question"):
            self.add_error("uploads", "This question takes one file. Choose one, or zip them.")

    def destination(self) -> dict[str, Any]:
        place = self.cleaned_data["place"]
        return {"gate": int(place)} if place.isdigit() else {"question": place.strip("-")}


class SubmissionForm(Form):
    seen = forms.CharField(widget=forms.HiddenInput)
    is_final = forms.BooleanField(
        label="This offer is final",
        help_text="If you tick this, the buyer may open it before the deadline.",
        required=False,
    )


class StaleAnswersForm(AnswersForm):
    spec_version = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["currency"].disabled = True


class AskingForm(Form):
    question = TextField(
        label="Your question",
        help_text="The buyer reads it now, so leave your prices out. The answer is published to "
        "all who were invited, without your name.",
    )


class LeavingForm(Form):
    reason = TextField(help_text="The buyer reads this now. A few words will do.")


class ReplyForm(Form):
    uploads = FilesField(label="Files", required=False)
    note = TextField(label="Note (optional with a file)", required=False)
