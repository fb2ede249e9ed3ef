"""A clock that can be set back, so that the demo's purchases have a past.

It affects only the process that builds the demo. No setting or request can reach it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from types import SimpleNamespace
from typing import Any
from unittest import mock

from django.db.models.signals import pre_save
from django.utils import timezone

from core.models import Job
from core.services import runs


class _AnyDatetime(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, datetime)


class _Clock(metaclass=_AnyDatetime):
    """Stands in for the class that `timezone.now` asks, since models hold that very function."""

    behind = timedelta()

    @classmethod
    def now(cls, tz: tzinfo | None = None) -> datetime:
        return datetime.now(tz) - cls.behind


def days_ago(days: int) -> None:
    """What follows happens so long ago. Outside `adjustable`, this has no effect."""
    _Clock.behind = timedelta(days=days)


@contextmanager
def adjustable() -> Iterator[None]:
    """Jobs keep the real time, or a running server would take them for lost and run them again."""
    days_ago(0)
    pre_save.connect(_wake_now, Job)
    try:
        with (
            mock.patch.object(timezone, "datetime", _Clock),
            mock.patch.object(runs, "timezone", SimpleNamespace(now=lambda: datetime.now(UTC))),
        ):
            yield
    finally:
        pre_save.disconnect(_wake_now, Job)


def _wake_now(instance: Job, **_: Any) -> None:
    instance.woken_at = datetime.now(UTC)
