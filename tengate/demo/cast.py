"""The demo's people, who go by their roles and have random passwords."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from django.contrib.auth.hashers import get_hasher

from core.models import User
from core.services import people, tokens
from tengate.demo import marker

NAMES = {
    "admin": "Administrator",
    "lead": "Lead",
    "scorer1": "First scorer",
    "scorer2": "Second scorer",
    "reviewer": "Reviewer",
    "approver": "Approver",
    "viewer": "Viewer",
    "outsider": "Outsider",
}
#: These see only their part of a purchase.
LIMITED_NAMES = {"finance": "Finance", "counsel": "Counsel"}


@contextmanager
def quick_hashes() -> Iterator[None]:
    """For secrets that are random: slow hashing guards only those that people choose."""
    costs = vars(get_hasher())
    costs.update(memory_cost=1024, parallelism=1)
    try:
        yield
    finally:
        del costs["memory_cost"], costs["parallelism"]


@dataclass(frozen=True)
class Account:
    role: str
    person: User
    password: str
    token: str


class Cast:
    def __init__(self) -> None:
        self.accounts: dict[str, Account] = {}
        for role, name in (NAMES | LIMITED_NAMES).items():
            password = secrets.token_urlsafe(12)
            # Checking a quick hash replaces it, which would sign the approver out as they sign.
            with nullcontext() if role == "approver" else quick_hashes():
                person = self._join(name, f"{role}@demo.example", password)
            token = tokens.create(actor=person, name="Demo", days=30)
            self.accounts[role] = Account(role, person, password, token)
        marker.write(account.person.email for account in self.accounts.values())

    def __getitem__(self, role: str) -> User:
        return self.accounts[role].person

    @property
    def lead(self) -> User:
        return self["lead"]

    @property
    def scorers(self) -> list[User]:
        return [self["scorer1"], self["scorer2"]]

    def _join(self, name: str, email: str, password: str) -> User:
        if setup := people.offer_setup():
            return people.create_first_admin(
                token=setup.token, name=name, email=email, password=password
            )
        link = people.invite(actor=self["admin"], name=name, email=email).link
        return people.choose_password(token=link.token, password=password)
