"""How django-allauth fits Tengate: accounts come by invitation alone."""

from typing import Any

from allauth.account import forms as account_forms
from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.base import forms as mfa_forms
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from core import encryption
from core.auth import rate_limits
from core.forms import CodeField
from core.services import identity, mail, people


def provider_name() -> str:
    """What people call the single sign-on provider; empty where there is none."""
    provider = settings.SOCIALACCOUNT_PROVIDERS.get("openid_connect")
    return provider["APPS"][0]["name"] if provider else ""


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The email address or the password is wrong.",
        "enter_current_password": identity.WRONG_PASSWORD,
        "too_many_login_attempts": "Too many failed attempts: the limit is "
        + rate_limits.in_words(settings.ACCOUNT_RATE_LIMITS["login_failed"], key="account")
        + ". Wait, then try again.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def get_reset_password_from_key_url(self, key: str) -> str:
        person, _, token = key.partition("-")
        return mail.absolute(reverse("account_reset_password_from_key", args=[person, token]))

    def send_password_reset_mail(self, user: Any, email: str, context: dict[str, Any]) -> None:
        # A first password by mail would get round the provider, or an expired invitation.
        template = "password_reset" if user.has_usable_password() else "no_password"
        context = context | {"provider": provider_name(), "url": mail.absolute("/")}
        # The page says the same whatever happens here, so that it reveals no address.
        mail.send_now(to=email, template=template, context=context)


class SecondFactorAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {"incorrect_code": identity.WRONG_CODE}

    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)


class CodeForm(mfa_forms.AuthenticateForm):
    code = CodeField(error_messages={"required": "Fill this in."})

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["code"].widget.attrs["autofocus"] = not self.is_bound


class SignInForm(account_forms.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _strip_hints(self.fields)
        self.fields["login"].widget.attrs["autofocus"] = not self.is_bound


def _strip_hints(fields: dict[str, Any]) -> None:
    """allauth's placeholders repeat the labels, and its reset link would take the Tab key's focus
    ahead of the password. The page has that link below the form.
    """
    for field in fields.values():
        field.help_text = ""
        field.widget.attrs.pop("placeholder", None)
        field.error_messages["required"] = "Fill this in."


class NewPassword:
    """Gives allauth's two forms Tengate's words, and saves through the service."""

    fields: dict[str, Any]
    cleaned_data: dict[str, Any]
    user: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _strip_hints(self.fields)
        for field in self.fields.values():
            field.label = field.label.capitalize()
        self.fields["password1"].help_text = "Ten characters or more."

    def save(self) -> None:
        people.change_password(
            actor=self.user,
            password=self.cleaned_data["password1"],
            forgotten="oldpassword" not in self.fields,
        )


class ChangePasswordForm(NewPassword, account_forms.ChangePasswordForm):
    pass


class ResetPasswordForm(NewPassword, account_forms.ResetPasswordKeyForm):
    pass
