"""Which version of the methods applies. docs/releases.md says how to change a method."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from core.errors import DomainError

#: Rises when a method changes a result. The method keeps its earlier results for earlier versions.
LATEST = 2

# Methods lie many calls below whoever knows the version, so it is not passed as an argument.
_chosen: ContextVar[int] = ContextVar("rules_version")


class UnknownVersion(DomainError):
    pass


def current() -> int:
    """The latest, except while a record or a waiting proposal is recomputed."""
    return _chosen.get(LATEST)


@contextmanager
def using(version: int) -> Iterator[None]:
    if version > LATEST:
        raise UnknownVersion(
            f"It was made by a later version of Tengate, with version {version} of the rules. "
            f"This one knows them up to version {LATEST}. Upgrade to recompute it."
        )
    if version < 1:
        raise UnknownVersion(f"There is no version {version} of the rules.")
    token = _chosen.set(version)
    try:
        yield
    finally:
        _chosen.reset(token)
