"""How django-allauth fits Tengate: accounts come by invitation alone."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest
from django.urls import reverse

from core.services import mail

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_reset_password_from_key_url(self, key: str) -> str:
        person, _, token = key.partition("-")
        return mail.absolute(reverse("account_reset_password_from_key", args=[person, token]))

    def send_password_reset_mail(self, user: Any, email: str, context: dict[str, Any]) -> None:
        # The page says the same whatever happens here, so that it reveals no address.
        mail.send_now(to=email, template="password_reset", context=context)
