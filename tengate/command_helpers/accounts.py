"""What the commands that act on one person's account share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db import DatabaseError

from core.errors import DomainError
from tengate.command_helpers import startup
from tengate.command_helpers.exits import Unusable

if TYPE_CHECKING:
    from core.models import User


@contextmanager
def account_of(email: str) -> Iterator["User"]:
    """Open the workspace and find the person. A refusal inside becomes the command's message."""
    startup.open_workspace()
    from core.models import User

    try:
        yield User.objects.get(email=email.lower())
    except User.DoesNotExist as error:
        raise Unusable(f"Nobody has the address {email}.") from error
    except DatabaseError as error:
        raise Unusable(f"No accounts can be read ({error}). Is TENGATE_DATA_DIR right?") from error
    except DomainError as error:
        raise Unusable(error.message) from error
