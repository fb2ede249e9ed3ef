"""`tengate backup`: the whole installation in one file."""

import json
from pathlib import Path

import click

from tengate.command_helpers import console, startup
from tengate.command_helpers.exits import FALLS_SHORT, Unusable


@click.command(short_help="Back up the installation to one zip file.")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--no-deliveries", is_flag=True, help="Leave uploaded recordings out.")
@click.option("--overwrite", is_flag=True, help="Replace FILE once the new backup is complete.")
@console.json_option
def command(file: Path, no_deliveries: bool, overwrite: bool, as_json: bool) -> None:
    """Write the database, stored files, uploaded recordings and keys to FILE, a zip.

    The server may keep running. FILE holds the signing key and is not encrypted.
    """
    if not file.parent.is_dir():
        raise Unusable(f"There is no folder {file.parent}.")
    if file.exists() and not file.is_file():
        raise Unusable(f"{file} is not a regular file.")
    startup.open_workspace()
    from core.services.files import size_in_words
    from tengate.recovery import backup

    with console.explained("No backup was written"):
        made = backup.write(file, deliveries=not no_deliveries, overwrite=overwrite)
    size = file.stat().st_size
    if as_json:
        click.echo(json.dumps({"file": str(file), "bytes": size} | made.summary(), indent=2))
    else:
        click.echo(f"Wrote {file}, {size_in_words(size)} ({made.in_words()}).")
        click.echo("It holds the keys and every sealed offer, unencrypted. Keep it private.")
        console.echo_list("It leaves out the recordings of:", made.left_out)
        console.echo_list(
            "These files are missing from the server, so they are not in the backup:", made.missing
        )
    if made.missing:
        raise SystemExit(FALLS_SHORT)
