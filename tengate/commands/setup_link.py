import click

from tengate.command_helpers import startup
from tengate.command_helpers.exits import Unusable


@click.command(short_help="Print a link to create the first administrator.")
def command() -> None:
    """Print a one-time link that creates the first administrator.

    It lasts a day, and replaces any earlier one.
    """
    startup.open_workspace()
    from django.db import DatabaseError

    from core.services import people

    try:
        link = people.offer_setup()
    except DatabaseError as error:
        raise Unusable(f"No accounts can be read ({error}). Run “tengate migrate”.") from error
    if link is None:
        raise Unusable(
            "Tengate already has an administrator. For one who is locked out, "
            "use “tengate reset-password EMAIL”."
        )
    click.echo(link.url)
