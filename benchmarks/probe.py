"""How often `tengate probe` is right, and what it costs.

python -m benchmarks.probe known FOLDER          folders `reference`, `baseline` and candidates
python -m benchmarks.probe halves RECORDING...   false differences between random halves
python -m benchmarks.probe agreement FOLDER      against what probe_metaworld.py wrote there
python -m benchmarks.probe speed                 fifty hours of rows
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from inspection import Profile, synthetic
from inspection.episodes import Episode, Stream
from inspection.probe import Prober, differing, open_dataset
from inspection.probe.comparison import Sample, compare
from inspection.worker.examples import Examples, examples
from inspection.worker.memory import keep_freed_memory
from pilots.rules import effects, trials
from pilots.rules.evidence import Count, Thresholds, Trials

PATH = click.Path(exists=True, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    keep_freed_memory()


def sample(episodes: Sequence[Examples]) -> Sample:
    return Sample(episodes, sum(each.seconds for each in episodes))


@main.command()
@click.argument("folder", type=PATH)
@click.option("--seeds", default=10)
def known(folder: Path, seeds: int) -> None:
    sets = {each.name: _read(each) for each in sorted(folder.iterdir()) if each.is_dir()}
    reference, baseline = sample(sets.pop("reference")), sample(sets.pop("baseline"))
    for name, episodes in sets.items():
        found = [compare(reference, baseline, sample(episodes), seed) for seed in range(seeds)]
        print(name, dict(Counter(each.words for each in found)), found[0].figures, found[0].harm)


@main.command()
@click.argument("recordings", type=PATH, nargs=-1)
@click.option("--seeds", default=100)
def halves(recordings: Sequence[Path], seeds: int) -> None:
    """A quarter is the reference, a tenth the baseline, and the rest is halved."""
    for path in recordings:
        episodes = _read(path)
        held, base = len(episodes) // 4, max(len(episodes) // 10, 2)
        seen: Counter[str] = Counter()
        for seed in range(seeds):
            drawn = [episodes[at] for at in np.random.default_rng(seed).permutation(len(episodes))]
            reference, baseline = sample(drawn[:held]), sample(drawn[held : held + base])
            first, second = (sample(drawn[held + base + at :: 2]) for at in (0, 1))
            a, b = (compare(reference, baseline, half, seed) for half in (first, second))
            added = compare(reference, first, second, seed)
            seen["differ"] += bool(differing([a, b]))
            seen["one has an effect on top of the other"] += added.verdict != "no_clear_effect"
            seen["a half hurts"] += "hurts" in (a.verdict, b.verdict)
            seen["one helps, and one is unclear"] += (a.verdict == "helps") != (
                b.verdict == "helps"
            )
            seen["both help"] += a.verdict == b.verdict == "helps"
            seen["abstains"] += bool(a.abstained or b.abstained)
            negated = sample([replace(each, actions=-each.actions) for each in second.examples])
            if seed < 10:
                verdict = compare(reference, baseline, negated, seed).verdict
                seen["negated hurts, of the first 10"] += verdict == "hurts"
        print(f"{path.name}, {len(episodes)} episodes, {seeds} seeds: {dict(seen)}")


@main.command()
@click.argument("folder", type=PATH)
def agreement(folder: Path) -> None:
    """The closed loop's verdict is that of Tengate's own interval for policy trials."""
    pairs: Counter[tuple[str, str]] = Counter()
    for path in sorted(folder.glob("*.npz")):
        sets, loop = _simulated(path), json.loads(path.with_suffix(".json").read_text())
        won = {
            name: Count(hits=sum(seeds), total=len(seeds) * loop["rollouts"])
            for name, seeds in loop["successes"].items()
        }
        for name in list(won)[1:]:
            tried = Trials(baseline=won["baseline"], candidate=won[name])
            delta = trials.delta(tried, Thresholds())
            found = compare(*(sample(sets[each]) for each in ("reference", "baseline", name)))
            pairs[str(effects.effect(delta)), found.verdict] += 1
            print(
                path.stem,
                name,
                effects.sentence(delta, tried),
                found.sentence,
                found.harm,
                sep=" | ",
            )
    agreed = sum(number for (truth, said), number in pairs.items() if truth == said)
    print(f"Agreed on {agreed} of {pairs.total()}. By (closed loop, probe): {dict(pairs)}")


@main.command()
@click.option("--hours", default=50.0)
def speed(hours: float) -> None:
    """One-minute episodes at 30 Hz, by 20 operators on 5 rigs. Writing them is not counted."""
    takes = [synthetic.simulate(seed, frames=1800, cameras=()) for seed in range(100)]
    many = [
        replace(takes[20 + at % 80], labels={"operator": f"op {at % 20}", "rig": f"rig {at % 5}"})
        for at in range(round(hours * 60))
    ]
    with tempfile.TemporaryDirectory() as scratch:
        paths = [
            synthetic.write_lerobot(Path(scratch, str(at)), each, version="v3.0")
            for at, each in enumerate((takes[:10], takes[10:20], many))
        ]
        command = [sys.executable, "-m", "tengate", "probe", f"--reference={paths[0]}"]
        for options in ([], ["--by=operator", "--by=rig"]):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            arguments = [*command, f"--baseline={paths[1]}", str(paths[2]), *options]
            subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            spent = sum(after[:2]) - sum(before[:2])
            print(f"{hours:g} hours {' '.join(options)}: {spent:.1f} CPU s")


def _read(path: Path) -> Sequence[Examples]:
    """A reference is read as any other set is, but for its copies."""
    with ExitStack() as stack, Prober(open_dataset(path, path.name, Profile(), stack)) as prober:
        return prober.reference.examples


def _simulated(path: Path) -> dict[str, list[Examples]]:
    sets: dict[str, list[Examples]] = {}
    with np.load(path) as saved:
        for key, rows in saved.items():
            state = Stream(rows[:, :4], ["x", "y", "z", "gripper"])
            action = Stream(rows[:, 39:], ["dx", "dy", "dz", "gripper"])
            found = examples(
                Episode(len(rows), 80, state, action), Stream(rows[:, 4:39], []), None, ""
            )
            sets.setdefault(key.partition("/")[0], []).append(found)
    return sets


if __name__ == "__main__":
    main()
