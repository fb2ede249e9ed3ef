"""`tengate key`: the key that seals records."""

import click

from core.errors import DomainError
from tengate.command_helpers import startup
from tengate.command_helpers.exits import Unusable


@click.group()
def command() -> None:
    """Show or replace the key that seals records."""


@command.command(short_help="Print the certificates that verify records.")
def certificates() -> None:
    """Print the current and earlier certificates, for "tengate verify --trust"."""
    startup.open_workspace()
    from decisions.exports import keys

    keys.ensure()
    click.echo(keys.published(), nl=False)


@command.command()
def rotate() -> None:
    """Seal with a new key from now on. Earlier records stay valid and trusted."""
    startup.open_workspace()
    from decisions.exports import keys

    try:
        keys.rotate()
    except DomainError as error:
        raise Unusable(error.message) from None
    click.echo(f"The new certificate has the SHA-256 {keys.described()[0][1]}.")
    click.echo(f"Give {keys.certificate_path()} to those who check your records.")
