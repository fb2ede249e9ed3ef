"""`tengate check`: the whole installation, verified."""

import json
import logging
from dataclasses import asdict

import click

from tengate.command_helpers import console, startup
from tengate.command_helpers.exits import FALLS_SHORT

COUNTED = {
    "chains": "Audit chains",
    "files": "Stored files",
    "records": "Sealed PDFs",
    "triggers": "Triggers",
    "deliveries": "Batches",
}


@click.command(short_help="Check the stored data for damage.")
@click.option("--deliveries", is_flag=True, help="Also check every recording. This can take hours.")
@console.json_option
def command(deliveries: bool, as_json: bool) -> None:
    """Check every audit chain, stored file, sealed record and database trigger for damage.

    The server may keep running.
    """
    startup.open_workspace()
    from django.conf import settings

    from decisions.exports import keys
    from tengate.recovery import integrity

    # pyHanko logs a traceback for every seal that it cannot trust.
    for name in ("pyhanko", "pyhanko_certvalidator"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with console.explained("The check did not finish"):
        report = integrity.check(deliveries=deliveries)
        # A key that has never worked has published no certificate, and was passed over.
        if settings.SIGNING_PKCS12 and "keys" not in report.checked:
            report.add("keys", "The signing key", filter(None, [keys.fault()]))
    if as_json:
        click.echo(json.dumps({"ok": not report.faults} | asdict(report), indent=2))
    else:
        for kind, words in COUNTED.items():
            if kind in report.checked:
                click.echo(f"{words:<13}{report.checked[kind]:>7,} checked")
        console.echo_list("Notes:", report.notes)
        console.echo_list("Faults:", ["{subject}: {fault}".format_map(f) for f in report.faults])
        if not report.faults:
            click.echo("No fault was found.")
    if report.faults:
        raise SystemExit(FALLS_SHORT)
