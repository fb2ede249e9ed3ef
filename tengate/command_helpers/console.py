"""What backup, restore and check share: their option, and one message for whatever stops them."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.db import Error as DatabaseError

from core.errors import DomainError
from tengate.command_helpers.exits import Unusable, unusable

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


@contextmanager
def explained(stopped: str) -> Iterator[None]:
    """`stopped` says what became of the work. Being terminated cleans up, as Ctrl+C does."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except DomainError as error:
        raise unusable(printable(error.message)) from error
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise Unusable(printable(f"{stopped}: {error.strerror or error}{place}.")) from error
    except DatabaseError as error:
        raise Unusable(f"{stopped}. The database says: {printable(str(error))}") from error
    finally:
        signal.signal(signal.SIGTERM, usual)


def printable(text: str) -> str:
    """Vendors name the files, and must not be able to redraw the terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def echo_list(heading: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n  ".join([heading, *map(printable, lines)]))
