"""`tengate train-act`: the runner for LeRobot's ACT, written for LeRobot 0.7.1."""

import csv
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from core.errors import DomainError
from pilots.rules.trials import read_eval_info
from tengate.command_helpers.exits import Unusable

ARMS = ("baseline", "candidate")
#: By default LeRobot pushes the model to the Hub, and the run to a Space.
PRIVATE_FLAGS = ("--policy.push_to_hub=false", "--trackio.enable=false")
PRIVATE_VARIABLES = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
#: A progress bar's name, and the percentage if it has one.
BAR = re.compile(r"([^:|]*):? *(\d+)%\|")
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(short_help="Train and evaluate LeRobot's ACT on two datasets.")
@click.option("--lerobot", type=FOLDER, required=True, help="LeRobot's virtual environment.")
@click.option("--env", help="The simulator, such as pusht. Without it, nothing is evaluated.")
@click.option(
    "--steps", type=click.IntRange(1), default=100_000, show_default=True, help="Training steps."
)
@click.option(
    "--trials", type=click.IntRange(1), default=50, show_default=True, help="Trials per task."
)
@click.option("--train", multiple=True, metavar="FLAG", help="One more flag for lerobot-train.")
@click.option("--eval", multiple=True, metavar="FLAG", help="One more flag for lerobot-eval.")
@click.option("--baseline", type=FOLDER, required=True, help="A LeRobot dataset.")
@click.option("--candidate", type=FOLDER, required=True, help="The same, with the new episodes.")
@click.option("--seed", type=click.IntRange(0), required=True, help="Used for both policies.")
@click.option("--output", type=FOLDER, required=True, help="An empty folder.")
def command(**given: Any) -> None:
    """Train LeRobot's ACT on two datasets, and evaluate both from the same seeds.

    Use it as the runner of a training run. It writes checkpoints to baseline/ and candidate/.
    With --env it also writes trials.csv. Nothing is sent to the Hugging Face Hub.
    """
    output, programs = given["output"], given["lerobot"] / "bin"
    if any(output.iterdir()):
        raise Unusable(f"{output} is not empty.")
    stages, outcomes = len(ARMS) * (2 if given["env"] else 1), {}
    stage = iter(range(stages))

    def progress(note: str) -> Callable[[int], None]:
        before = 100 * next(stage)
        click.echo(f"== {note}")
        return lambda percent: click.echo(f"progress: {before + percent}/{100 * stages} {note}")

    # Each is evaluated at once, so that a wrong simulator shows after one training and not two.
    for arm in ARMS:
        work = output / f"{arm}-work"
        flags = ["--policy.type=act", f"--steps={given['steps']}", *given["train"]]
        flags += [f"--dataset.repo_id=local/{arm}", f"--dataset.root={given[arm]}"]
        flags += [f"--seed={given['seed']}", f"--output_dir={work / 'train'}", *PRIVATE_FLAGS]
        _run(programs / "lerobot-train", flags, progress(f"Training the {arm}"))
        (work / "train/checkpoints/last/pretrained_model").resolve().rename(output / arm)
        if given["env"]:
            flags = [f"--env.type={given['env']}", f"--eval.n_episodes={given['trials']}"]
            flags += [*given["eval"], f"--policy.path={output / arm}", f"--seed={given['seed']}"]
            flags += [f"--output_dir={work / 'eval'}"]
            _run(programs / "lerobot-eval", flags, progress(f"Evaluating the {arm}"))
            outcomes[arm] = _outcomes(work / "eval/eval_info.json")
    if outcomes:
        _write_trials(output / "trials.csv", outcomes)


def _run(program: Path, flags: list[str], progress: Callable[[int], None]) -> None:
    progress(0)
    try:
        process = subprocess.Popen(
            [program, *flags],
            env={"SDL_VIDEODRIVER": "dummy", **os.environ, **PRIVATE_VARIABLES},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise Unusable(f"{program} could not be started: {error.strerror}.") from error
    with process:
        assert process.stdout
        for line in map(click.unstyle, process.stdout):
            if bar := BAR.match(line):
                if bar[1].strip() in ("Training", "Stepping through eval batches"):
                    progress(int(bar[2]))
                # A line of the log may follow a bar without a break.
                line = line.partition("]")[2].lstrip("]")
            if line.strip():
                click.echo(line.rstrip())
    if process.returncode:
        raise click.ClickException(f"{program.name} ended with exit code {process.returncode}.")


def _outcomes(path: Path) -> dict[tuple[str, int], bool]:
    """By task and seed, which pair one policy's trials with the other's."""
    try:
        trials = read_eval_info(path.read_bytes(), "file")
    except (OSError, DomainError) as error:
        raise Unusable(f"{path} does not list seeds as LeRobot 0.7.1 does: {error}") from error
    found = {(each.task, each.seed): each.success for each in trials if each.seed is not None}
    if len(found) < len(trials):
        raise Unusable(f"{path} does not list seeds as LeRobot 0.7.1 does.")
    return found


def _write_trials(path: Path, outcomes: dict[str, dict[tuple[str, int], bool]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        sheet = csv.writer(file)
        sheet.writerow(["policy", "task", "pair", "success"])
        for arm, trials in outcomes.items():
            for (task, seed), success in trials.items():
                sheet.writerow([arm, task, f"{task}, seed {seed}", "yes" if success else "no"])
