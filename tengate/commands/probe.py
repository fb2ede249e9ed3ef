"""`tengate probe`: what each batch does for a small policy."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tengate.command_helpers.exits import FALLS_SHORT, unusable

if TYPE_CHECKING:
    from inspection.probe import ProbeFinding

DATA = click.Path(path_type=Path)
CAUTION = "Lower held-out action error is better. It is not task success."
#: A candidate's finding, and those of its operators, rigs or sites.
Result = tuple["ProbeFinding", dict[str, list["ProbeFinding"]]]


@click.command(short_help="Find out whether a batch helps a small policy.")
@click.argument("candidates", type=DATA, nargs=-1, required=True)
@click.option("--reference", type=DATA, required=True, help="Your own held-out episodes.")
@click.option("--baseline", type=DATA, required=True, help="What you already train on.")
@click.option(
    "--by",
    type=click.Choice(["operator", "rig", "site"]),
    multiple=True,
    help="Also probe each of these within a candidate. Can be repeated.",
)
@click.option("--camera", default="", help="Let the policy see this camera too. Slower.")
@click.option(
    "--fps",
    type=click.FloatRange(0.01, 100_000),
    help="The frame rate, if the files don't state one.",
)
@click.option("--profile", type=DATA, help="A YAML or JSON file that says how to read all of them.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, help="Random seed for sampling and training."
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    candidates: tuple[Path, ...],
    reference: Path,
    baseline: Path,
    by: tuple[str, ...],
    camera: str,
    fps: float | None,
    profile: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Train a small policy on the baseline, with and without each of CANDIDATES, and compare its
    action error on the reference episodes.

    Each is a folder, an archive or one recording, in any format that "tengate inspect" reads.
    Exits 1 if a candidate, or a part of one, hurts.
    """
    # The matrices are small. More threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from inspection import InspectionError, Profile
    from inspection.probe import Prober, compared, open_dataset
    from inspection.worker.memory import keep_freed_memory
    from training.rules.set_rights import barred

    keep_freed_memory()
    results: list[Result] = []
    try:
        settings = Profile.load(profile) if profile else Profile()
        settings = Profile.from_json(replace(settings, fps=fps).to_json()) if fps else settings
        with ExitStack() as stack:
            held_out, base = (
                open_dataset(p, str(p), settings, stack) for p in (reference, baseline)
            )
            named = zip(candidates, _names(candidates), strict=True)
            batches = [open_dataset(path, name, settings, stack) for path, name in named]
            prober = stack.enter_context(Prober(held_out, seed=seed, camera=camera, barred=barred))
            prober.require(base)
            notes = list(prober.notes)
            for batch in batches:
                prober.require(batch)
                parts = {kind: [prober.probe(p, base) for p in batch.by(kind)] for kind in by}
                results.append((prober.probe(batch, base), parts))
    except InspectionError as error:
        raise unusable(error) from error
    wholes = [whole for whole, _ in results]
    if as_json:
        found = {"measure": "held_out_action_error", "candidates": list(map(_json, results))}
        click.echo(json.dumps(found | _differences(wholes) | {"notes": notes}, indent=2))
    else:
        lines = [line for result in results for line in _lines(result)]
        closing = [compared(wholes), *notes, CAUTION]
        click.echo("\n".join([*lines, "", *filter(None, closing)]))
    every = [
        each for whole, parts in results for rows in ([whole], *parts.values()) for each in rows
    ]
    if any(each.verdict == "hurts" for each in every):
        raise SystemExit(FALLS_SHORT)


def _names(paths: tuple[Path, ...]) -> list[str]:
    """The last part of each path, unless two would be the same."""
    names = [Path(os.path.normpath(path.absolute())).name for path in paths]
    return names if len(set(names)) == len(names) else list(map(str, paths))


def _json(result: Result) -> dict[str, Any]:
    whole, parts = result
    by = {kind: [each.to_json() for each in found] for kind, found in parts.items()}
    within = {kind: _differences(found, kind) for kind, found in parts.items()}
    return whole.to_json() | {"sentence": whole.sentence, "by": by, "within": within}


def _differences(findings: list["ProbeFinding"], kind: str = "") -> dict[str, Any]:
    """Verdicts alone can differ by luck."""
    from inspection.probe import compared, differing

    pairs = [{"better": a.name, "worse": b.name} for a, b in differing(findings)]
    return {"differences": pairs, "comparison": compared(findings, kind)}


def _lines(result: Result) -> Iterator[str]:
    from inspection.probe import compared

    whole, parts = result
    yield f"{whole.name}\n  {whole.sentence}."
    yield from (f"  {line}" for line in (whole.harm, *whole.notes) if line)
    for kind, found in parts.items():
        if not found:
            yield f"  No episode names its {kind}."
        for each in found:
            yield f"  {kind.capitalize()} {each.name}. {each.sentence}. {each.harm}".rstrip()
        if sentence := compared(found, kind):
            yield f"  {sentence}"
