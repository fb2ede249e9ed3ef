"""`tengate restore`: a backup into an empty installation."""

import json
from pathlib import Path

import click

from tengate.command_helpers import console, startup


@click.command(short_help="Restore a backup into an empty installation.")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@console.json_option
def command(file: Path, as_json: bool) -> None:
    """Restore the backup FILE into an empty installation. Backups from earlier versions work too.

    It restores everything or nothing, into SQLite or PostgreSQL, and never overwrites data.
    """
    with startup.exclusive():
        startup.open_workspace()
        from tengate.recovery import restore

        with console.explained("Nothing was restored"):
            made = restore.read(file)
    if as_json:
        click.echo(json.dumps({"file": str(file)} | made.summary(), indent=2))
        return
    click.echo(f"Restored the backup of {made.made_at:%Y-%m-%d %H:%M} UTC ({made.in_words()}).")
    console.echo_list("It left out the recordings of:", made.left_out)
    console.echo_list("These were lost before it was made:", made.missing)
    click.echo("Run “tengate check”, then “tengate serve”.")
