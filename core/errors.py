"""The errors that services raise. Pages and the API translate them at the edge."""

from collections.abc import Mapping
from typing import Any

NOT_FOUND = "This does not exist, or is part of a purchase whose team you are not on."
SECOND_FACTOR_OWED = (
    "Everybody here needs a second factor. Sign in with a browser and set yours up; "
    "your tokens then work again."
)


class DomainError(Exception):
    """A request that the rules refuse, in words for the person who made it.

    `fields` maps the name of an input to its own message, so that a form can show it in place.
    """

    code = "refused"

    def __init__(self, message: str, *, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.fields = dict(fields or {})

    @classmethod
    def at(cls, field: str, message: str) -> "DomainError":
        return cls(message, fields={field: message})


class StaleEdit(DomainError):
    """Somebody else saved the same thing since it was read."""

    code = "stale"


def shape(code: str, message: str, fields: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The body of every error under /api/."""
    return {"error": {"code": code, "message": message, "fields": dict(fields or {})}}
