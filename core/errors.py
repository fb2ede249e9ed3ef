"""The errors that services raise. Pages and the API translate them at the edge."""

from collections.abc import Mapping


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
