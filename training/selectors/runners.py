"""The registered runners. Tengate only ever reads their file, so no page can add a command."""

from django.conf import settings

from core.errors import DomainError
from training.rules.runners import Runner, Runners


def registered() -> dict[str, Runner]:
    try:
        return Runners.from_yaml(settings.RUNNERS_FILE.read_bytes()).runners
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise DomainError(f"The runners file cannot be read: {error.strerror}.") from error
    except DomainError as error:
        raise DomainError(f"The runners file has a mistake. {error.message}") from error


def available() -> tuple[dict[str, Runner], str]:
    """The runners, or none and what is wrong with their file."""
    try:
        return registered(), ""
    except DomainError as error:
        return {}, error.message
