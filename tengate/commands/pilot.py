"""`tengate pilot`: the four metrics of a pilot, from sheets."""

import json
import textwrap
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from pilots.rules import effects, tables
from pilots.rules.display_words import reworded
from pilots.rules.evidence import PilotInputs
from pilots.rules.metrics import NAMES, Metric, evaluate
from sheets import Column, Table
from sheets.words import plural
from tengate.command_helpers.exits import FALLS_SHORT, Unusable
from tengate.command_helpers.sheet_options import SHEET, T, amount, answer_option, json_option, load

WIDTH, INDENT = 88, 36


@click.command()
@click.option("--episodes", type=SHEET, help="Columns: episode_id, duration_s, usable.")
@click.option("--labels", type=SHEET, help="Columns: item_id, vendor_label, audit_label.")
@click.option("--trials", type=SHEET, help="Columns: policy, success and, if paired, pair.")
@click.option("--loader-days", callback=amount, metavar="N", help="Engineer-days to load the data.")
@answer_option
@json_option
def command(
    episodes: Path | None,
    labels: Path | None,
    trials: Path | None,
    loader_days: Decimal | None,
    answers: tuple[str, ...],
    as_json: bool,
) -> None:
    """Judge a pilot from its sheets. Exits 1 unless all four metrics pass."""
    if not (episodes or labels or trials) and loader_days is None:
        raise Unusable("Give at least one of --episodes, --labels, --trials and --loader-days.")

    def read(
        path: Path | None, columns: Sequence[Column], reduce: Callable[[Table], T]
    ) -> T | None:
        return load(path, columns, reduce, answers) if path else None

    inputs = PilotInputs(
        durations=read(episodes, tables.EPISODES, tables.durations),
        labels=read(labels, tables.LABELS, tables.labels),
        trials=read(trials, tables.TRIALS, tables.trials),
        loader_days=loader_days,
    )
    result = evaluate(inputs)
    effect = effects.sentence(result.metric("policy_delta"), inputs.trials)
    if as_json:
        metrics = {metric.key: _json(metric) for metric in result.metrics}
        metrics["policy_delta"]["sentence"] = effect
        click.echo(json.dumps({"verdict": result.verdict, **metrics}, indent=2, default=float))
    else:
        click.echo("\n".join(map(_line, result.metrics)))
        if effect:
            click.echo(f"\nEffect on the policy. {effect}.")
        click.echo("\n  ".join([f"\nPilot: {result.verdict}.", *map(reworded, result.reasons)]))
    if result.verdict != "pass":
        raise SystemExit(FALLS_SHORT)


def _json(metric: Metric) -> dict[str, Any]:
    return metric.model_dump(exclude={"key"})


def _line(metric: Metric) -> str:
    def show(number: Decimal) -> str:
        if metric.key == "loader_days":
            return f"{number:f} {plural(number, 'day')}"
        return f"{number * 100:+.1f} points" if metric.key == "policy_delta" else f"{number:.2%}"

    parts = []
    if metric.value is not None:
        bound = "most" if metric.key == "loader_days" else "least"
        parts.append(f"{show(metric.value)}, needs at {bound} {show(metric.threshold)}")
        if metric.low is not None and metric.high is not None:
            parts.append(f"95% interval: {show(metric.low)} to {show(metric.high)}")
        if metric.mid_p is not None:
            parts.append(f"Paired test: mid-p {metric.mid_p:.4f}")
    parts += textwrap.wrap(reworded(metric.note), WIDTH - INDENT)
    start = f"{NAMES[metric.key]:<22}{metric.verdict.replace('_', ' ')}"
    return start.ljust(INDENT) + f"\n{'':<{INDENT}}".join(parts)
