"""What the commands that read sheets share: numeric options, and answers to a sheet's questions."""

import os
import shlex
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

import click

import sheets
from tengate.command_helpers.exits import Unusable

T = TypeVar("T")

SHEET = click.Path(path_type=Path)
answer_option = click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="KEY=VALUE",
    help="Say how to read an ambiguous sheet, such as decimal=comma.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def amount(_context: click.Context, option: click.Parameter, text: str | None) -> Decimal | None:
    if text is None:
        return None
    try:
        column = sheets.Column("amount", "number", minimum=0)
        return sheets.parse(text, column, answers={} if "," in text else {"decimal": "point"})
    except sheets.SheetError:
        raise Unusable(
            f"{option.opts[0]} takes a number from 0 up, like 1.5, not {text!r}."
        ) from None


def load(
    path: Path,
    columns: Sequence[sheets.Column],
    reduce: Callable[[sheets.Table], T],
    answers: Sequence[str],
) -> T:
    try:
        given = dict(answer.partition("=")[::2] for answer in answers)
        table = sheets.read(path, columns, answers=given, **_limits())
        for note in table.notes:
            click.echo(f"{path}: {note}", err=True)
        return reduce(table)
    except sheets.Ambiguous as error:
        flags = "".join(
            f"\n  --answer {shlex.quote(f'{error.key}={option.value}')}  {option.label}"
            for option in error.options
        )
        raise Unusable(f"{path}: {error.question}{flags}") from None
    except sheets.SheetError as error:
        raise Unusable(f"{path}: {error.message}") from None


def _limits() -> dict[str, int]:
    """The server's own variables, read here because these commands load no settings."""
    limits = {}
    for name in ("bytes", "rows"):
        variable = f"TENGATE_MAX_SHEET_{name.upper()}"
        if text := os.environ.get(variable):
            if not text.isdecimal():
                raise Unusable(f"{variable} must be a whole number, not {text!r}.")
            limits[f"max_{name}"] = int(text)
    return limits
