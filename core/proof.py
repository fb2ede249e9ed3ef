"""The form that asks a person to show again who they are, for `identity.require`."""

from typing import Any

from django import forms
from django.urls import reverse

from core import access, accounts, attempts
from core.forms import CodeField, Form, PasswordField
from core.services import identity
from core.views.http import Request, posted

#: The session's key for the provider's latest confirmation.
CONFIRMATION = "confirmation"


def confirmation_of(request: Request) -> str:
    held = request.session.get(CONFIRMATION, "")
    return held if identity.is_confirmed(request.user, held) else ""


class ProofForm(Form):
    """Adds the fields that this person needs. `<c-proof>` draws the way to the provider."""

    def __init__(self, request: Request, **kwargs: Any) -> None:
        super().__init__(posted(request), **kwargs)
        self.request, person = request, request.user
        self.confirmation = confirmation_of(request)
        self.provider = accounts.provider_name() if person.sso_subject else ""
        self.provider_url = reverse("sso_confirm", query={"next": request.get_full_path()})
        self.status = 200
        if person.has_usable_password() and not self.confirmation:
            self.fields["password"] = PasswordField(
                label="Your password", help_text="It shows that this is you."
            )
        if access.has_second_factor(person):
            self.fields["code"] = CodeField()

    @property
    def awaits_provider(self) -> bool:
        """Whether to hold the fields back, since what is typed would be lost on the way there."""
        return not (self.confirmation or self.is_bound or "password" in self.fields)

    def clean(self) -> dict[str, Any]:
        if not self.errors and not attempts.allowed(self.request, self.request.user):
            self.status = 429
            raise forms.ValidationError(attempts.TOO_MANY)
        return self.cleaned_data | {"confirmation": self.confirmation}
