"""Opening the workspace, for the commands that need one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click
import django
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError
from filelock import FileLock, Timeout

from core.errors import DomainError
from tengate.command_helpers.exits import Unusable
from tengate.configuration import workspace
from tengate.recovery import migrating


def open_workspace(*, migrate: bool = False) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tengate.settings")
    try:
        django.setup()
        if migrate:
            from tengate.recovery import states, stored_secrets
            from tengate.recovery.backup import copy_before_migrating

            states.require_known(states.applied(), "The database")
            if copy := copy_before_migrating():
                click.echo(f"Upgrading the database. A copy from before is {copy}", err=True)
            migrating.migrate()
            stored_secrets.require_key()
    except DomainError as error:
        raise Unusable(error.message) from error
    except OSError as error:
        raise _unusable_folder(error) from error
    except (ImproperlyConfigured, ValueError) as error:
        raise Unusable(f"A setting is wrong: {error}") from error
    except OperationalError as error:
        raise Unusable(f"The database cannot be opened: {error}") from error


@contextmanager
def exclusive() -> Iterator[None]:
    """Keeps a second `serve` or `demo` out of the data folder. The lock dies with its process."""
    try:
        lock = FileLock(workspace.prepare() / "serve.lock")
        lock.acquire(blocking=False)
    except Timeout as error:
        raise Unusable(
            f"Tengate is already running on {workspace.location()}. "
            "Stop it, or set TENGATE_DATA_DIR to another folder."
        ) from error
    except OSError as error:
        raise _unusable_folder(error) from error
    try:
        yield
    finally:
        lock.release()


def _unusable_folder(error: OSError) -> Unusable:
    return Unusable(
        f"The data folder {workspace.location()} cannot be used: {error.strerror}. "
        "Set TENGATE_DATA_DIR to a folder that you can write to."
    )
