import json
import os
import sys
from contextlib import closing
from pathlib import Path

import click

from tengate.command_helpers.exits import Unusable
from tengate.command_helpers.progress import progress_bar

PASSPHRASE = "TENGATE_PASSPHRASE"


@click.command(short_help="Upload a delivery through a vendor's link.")
@click.argument("path", type=click.Path(path_type=Path))
@click.argument("link")
@click.option("--to", metavar="NAME", help="The delivery, such as lot-2, if several are open.")
@click.option("--json", "as_json", is_flag=True, help="Print the receipt as JSON.")
def command(path: Path, link: str, to: str | None, as_json: bool) -> None:
    """Upload PATH, a folder, an archive or one recording, through the LINK that the buyer sent.

    It asks for the link's passphrase, unless TENGATE_PASSPHRASE or standard input holds it. The
    server checks each piece against its SHA-256. If the upload is interrupted,
    run the same command again to resume. Nothing is sent twice.
    """
    from rich.filesize import decimal as in_words

    from core.errors import DomainError
    from sheets.words import count
    from tengate.sending.parcel import Parcel
    from tengate.sending.portal import Portal
    from tengate.sending.upload import send

    try:
        with closing(Portal(link, warn=lambda text: print(text, file=sys.stderr))) as portal:
            parcel = Parcel(path)
            portal.sign_in(_passphrase)
            with progress_bar(in_bytes=True) as progress:
                receipt = send(parcel, portal, to, progress or (lambda stage, done, total: None))
    except DomainError as error:
        raise Unusable("".join(filter(str.isprintable, error.message))) from error
    if as_json:
        sizes = {"files": len(parcel.parts), "bytes": parcel.size}
        click.echo(json.dumps(receipt._asdict() | sizes))
        return
    what = f"{parcel.name} ({count(len(parcel.parts), 'file')}, {in_words(parcel.size)})"
    place = f"batch {receipt.batch} of {receipt.delivery.lower()}"
    if receipt.resumed_at == parcel.size:
        click.echo(f"{what} is already {place}. Nothing was sent again.")
    else:
        if receipt.resumed_at:
            click.echo(f"Resumed after {in_words(receipt.resumed_at)}.")
        click.echo(f"Sent {what} as {place}.")
    click.echo(f"SHA-256: {receipt.sha256}")


def _passphrase() -> str:
    if given := os.environ.get(PASSPHRASE):
        return given
    if sys.stdin.isatty():
        return click.prompt("Passphrase", hide_input=True, err=True)
    if piped := sys.stdin.readline().rstrip("\r\n"):
        return piped
    raise Unusable(f"Give the link's passphrase in {PASSPHRASE}, or on standard input.")
