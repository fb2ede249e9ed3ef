import click

from tengate.command_helpers import startup


@click.command()
def command() -> None:
    """Bring the database up to date, and make the keys at first start.

    `serve` does this itself. Run it before gunicorn and the workers, when you start those.
    """
    with startup.exclusive():
        startup.open_workspace(migrate=True)
        # Models can be imported only now.
        from tengate.serving import readiness

        readiness.prepare()
