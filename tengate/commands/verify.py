"""`tengate verify`: a sealed PDF, checked offline."""

import json
import logging
from pathlib import Path

import click

from core.errors import DomainError
from decisions.rules import seal
from decisions.rules.findings import LIMITS
from decisions.rules.verification import verify
from tengate.commands import FALLS_SHORT, Unusable

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
ANSWERS = {True: "yes", False: "NO", None: "-"}


@click.command()
@click.argument("pdf", type=FILE)
@click.option(
    "--trust",
    type=FILE,
    multiple=True,
    metavar="PEM",
    help="Certificates whose seals you trust. Without it, none is trusted.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
def command(pdf: Path, trust: tuple[Path, ...], as_json: bool) -> None:
    """Check that a record is intact, sealed by a key that you trust, and recomputes."""
    content, trusted = pdf.read_bytes(), []
    if b"%PDF" not in content[:1024] and b"%%EOF" not in content[-1024:]:
        raise Unusable(f"{pdf}: This is not a PDF.")
    for path in trust:
        try:
            trusted += seal.certificates(path.read_bytes())
        except DomainError as error:
            raise Unusable(f"{path}: {error.message}") from None
    # pyHanko logs a traceback for every seal that it cannot trust.
    for name in ("pyhanko", "pyhanko_certvalidator"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    found = verify(content, trusted)
    if as_json:
        click.echo(json.dumps(found.to_json(), indent=2))
    else:
        for line in found.lines:
            # The file chooses these words, and must not be able to redraw the terminal.
            sentences = ["".join(filter(str.isprintable, each)) for each in line.sentences]
            click.echo(f"{line.name:<11} {ANSWERS[line.holds]:<4}" + f"\n{'':16}".join(sentences))
        if found.intact:
            advice = "" if trust else "Give the sealer's certificate with --trust. "
            click.echo("\n" + click.wrap_text(advice + LIMITS))
    if not found.is_good:
        raise SystemExit(FALLS_SHORT)
