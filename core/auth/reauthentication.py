"""The form that asks a person to show again who they are, for `identity.require`."""

from typing import Any

from django import forms
from django.urls import reverse

from core import access
from core.auth import adapters, attempts
from core.forms import CodeField, Form, PasswordField
from core.http.requests import Request, posted
from core.services import identity

#: The session's key for the provider's latest confirmation.
CONFIRMATION = "confirmation"


def confirmation_of(request: Request) -> str:
    held = request.session.get(CONFIRMATION, "")
    return held if identity.is_confirmed(request.user, held) else ""


class ProofForm(Form):
    """Adds the fields that this person needs. `<c-proof>` draws the way to the provider."""

    for_set_up = False

    def __init__(self, request: Request, **kwargs: Any) -> None:
        super().__init__(posted(request), **kwargs)
        self.request, person = request, request.user
        self.code_alone = identity.needs_code_alone(person) and not self.for_set_up
        by_provider = identity.confirmation_counts(person, for_set_up=self.for_set_up)
        self.confirmation = confirmation_of(request) if by_provider else ""
        self.provider = adapters.provider_name() if person.sso_subject and by_provider else ""
        back = {"next": request.get_full_path()}
        self.provider_url = reverse("sso_confirm", query=back)
        self.set_up_url = reverse("second_factor", query=back)
        self.status = 200
        if person.has_usable_password() and not self.confirmation:
            self.fields["password"] = PasswordField(
                label="Your password", help_text="To confirm who you are."
            )
        if access.has_second_factor(person):
            self.fields["code"] = CodeField()

    @property
    def awaits_provider(self) -> bool:
        """Whether to hold the fields back, since what is typed would be lost on the way there."""
        has_proof = self.confirmation or self.code_alone or "password" in self.fields
        return not (has_proof or self.is_bound)

    @property
    def awaits_second_factor(self) -> bool:
        return self.code_alone and "code" not in self.fields

    def clean(self) -> dict[str, Any]:
        if not self.errors and not attempts.allowed(self.request, self.request.user):
            self.status = 429
            raise forms.ValidationError(attempts.TOO_MANY)
        return self.cleaned_data | {"confirmation": self.confirmation}
