"""The one cast of people that every test uses."""

from dataclasses import dataclass

from core.models import User
from procurement.models import Role
from tengate.demo.cast import NAMES

PASSWORD = "correct horse battery"
#: The lead leads by starting the purchase. The administrator and the outsider hold no role.
ROLES = {
    "scorer1": Role.SCORER,
    "scorer2": Role.SCORER,
    "reviewer": Role.REVIEWER,
    "approver": Role.APPROVER,
    "viewer": Role.VIEWER,
}


@dataclass
class Cast:
    admin: User
    lead: User
    scorer1: User
    scorer2: User
    reviewer: User
    approver: User
    viewer: User
    outsider: User

    def __getitem__(self, key):
        return getattr(self, key)


def create():
    people = {
        key: User(name=name, email=f"{key}@example.com", is_admin=key == "admin")
        for key, name in NAMES.items()
    }
    for person in people.values():
        person.set_password(PASSWORD)
        person.save()
    return Cast(**people)
