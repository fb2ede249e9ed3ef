"""`tengate verify`: a sealed PDF, checked offline."""

import json
from pathlib import Path

import click

from decisions.exports import verifier
from decisions.rules.findings import LIMITS, OFFLINE
from tengate.command_helpers.exits import FALLS_SHORT, Unusable

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
ANSWERS = {True: "yes", False: "NO", None: "-"}


@click.command(short_help="Verify a sealed PDF.")
@click.argument("pdf", type=FILE)
@click.option(
    "--trust",
    type=FILE,
    multiple=True,
    metavar="PEM",
    help="Certificates whose seals you trust. Without it, none is trusted.",
)
@click.option(
    "--max-memory-mb",
    type=click.IntRange(1, 10**9),
    default=verifier.MEMORY_MB,
    show_default=True,
    help="Refuse a file that needs more memory.",
)
@click.option(
    "--max-seconds",
    type=click.IntRange(1, 10**6),
    default=verifier.SECONDS,
    show_default=True,
    help="Refuse a file that takes longer.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    pdf: Path, trust: tuple[Path, ...], max_memory_mb: int, max_seconds: int, as_json: bool
) -> None:
    """Check that a record is unchanged, sealed by a trusted key, and matches its evidence."""
    try:
        found = verifier.run(pdf, trust, memory_mb=max_memory_mb, seconds=max_seconds)
    except verifier.Refused as error:
        raise Unusable(f"{error.path}: {error.message}") from None
    if as_json:
        click.echo(json.dumps(found.to_json(), indent=2))
    else:
        for line in found.lines:
            # The file chooses these words, and must not be able to redraw the terminal.
            sentences = ["".join(filter(str.isprintable, each)) for each in line.sentences]
            click.echo(f"{line.name:<11} {ANSWERS[line.holds]:<4}" + f"\n{'':16}".join(sentences))
        if found.intact:
            click.echo(
                click.wrap_text(
                    OFFLINE, initial_indent=f"{'In force':<11} {'-':<4}", subsequent_indent=" " * 16
                )
            )
            advice = "" if trust else "Use --trust to give the certificate of whoever sealed it. "
            click.echo("\n" + click.wrap_text(advice + LIMITS))
    if not found.is_good:
        raise SystemExit(FALLS_SHORT)
