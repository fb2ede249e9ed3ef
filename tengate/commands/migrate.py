import sys

import click

from tengate.command_helpers import startup


@click.command(short_help="Update the database.")
def command() -> None:
    """Bring the database up to date, and make the keys at first start.

    "tengate serve" does this for you. If you start gunicorn and the workers yourself, run it first.
    """
    with startup.exclusive():
        startup.open_workspace(migrate=True)
        # Models can be imported only now.
        from tengate.serving import readiness

        readiness.prepare()
    # Under Compose, every line of the output is a JSON log entry.
    if sys.stdout.isatty():
        click.echo("The database is up to date.")
