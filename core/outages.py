"""Failures that are no fault of the request, and that pass: what to tell the person."""

import errno
from typing import NamedTuple

from django.db import InterfaceError, OperationalError

#: Whether a transaction that ends in one of these has committed is unknown.
DATABASE_ERRORS = (InterfaceError, OperationalError)
FULL = "the server's disk is full"


class StoreUnavailable(OSError):
    """The S3 service did not do what was asked."""


class DiskFull(Exception):
    """No OSError, which Django would take for a sender that hung up."""


class Outage(NamedTuple):
    status: int
    code: str
    title: str
    message: str


def explain(error: BaseException | None) -> Outage | None:
    if is_full_disk(error):
        message = (
            f"This could not be done, because {FULL}. What was saved before is safe. "
            "Tell whoever runs Tengate, and try again once there is room."
        )
        return Outage(507, "disk_full", "The server's disk is full", message)
    if isinstance(error, (*DATABASE_ERRORS, StoreUnavailable)):
        part = "file store" if isinstance(error, StoreUnavailable) else "database"
        message = (
            f"The {part} is not answering. What was saved before is safe. "
            "Wait a minute, check whether your last change arrived, and try again."
        )
        return Outage(503, "unavailable", "Tengate is unavailable for now", message)
    return None


def is_full_disk(error: BaseException | None) -> bool:
    if isinstance(error, OperationalError):
        driver = error.__cause__
        return (
            getattr(driver, "sqlite_errorname", "") == "SQLITE_FULL"
            or getattr(driver, "sqlstate", "") == "53100"
        )
    return isinstance(error, DiskFull) or (
        isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    )
