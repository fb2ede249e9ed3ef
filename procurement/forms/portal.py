"""The forms that a vendor fills in, besides their answers."""

from typing import Any

from core.forms import Form, PasswordField


class PassphraseForm(Form):
    passphrase = PasswordField()


class NewPassphraseForm(Form):
    passphrase = PasswordField(
        autocomplete="new-password", help_text="At least 10 characters. A few words will do."
    )
    again = PasswordField(label="The same again", autocomplete="new-password")

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        if not self.errors and typed["passphrase"] != typed["again"]:
            self.add_error("again", "The two are not the same.")
        return typed
