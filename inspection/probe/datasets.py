"""Sets of episodes on disk, and the random samples of them that a probe reads."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from inspection.episodes import Entry
from inspection.errors import InspectionError
from inspection.files.archives import Limits, is_archive, unpack
from inspection.probe.comparison import Sample
from inspection.profile import Profile
from inspection.steps.listing import open_delivery
from inspection.worker.client import Worker, WorkerLost
from inspection.worker.examples import Examples
from sheets.words import count, some

SOURCES = ("operator", "rig", "site")
MOST_SOURCES = 30
#: The most that is read of one set. It takes a few episodes however long they are.
MOST_EPISODES, MOST_FRAMES, MOST_FILMED_FRAMES, LEAST_EPISODES = 120, 400_000, 40_000, 16
#: Why an episode may not be trained on, or "".
Barred = Callable[[Entry], str]


class Located(NamedTuple):
    root: Path
    entry: Entry

    @property
    def key(self) -> tuple[Path, int]:
        return self.root, self.entry.index


@dataclass(frozen=True)
class Dataset:
    name: str
    episodes: Sequence[Located]
    profile: Profile

    def by(self, source: str) -> list["Dataset"]:
        """The largest parts by "operator", "rig" or "site", in the order of their names."""
        parts: dict[str, list[Located]] = {}
        for each in self.episodes:
            if name := getattr(each.entry, source):
                parts.setdefault(name, []).append(each)
        largest = sorted(parts, key=lambda name: -len(parts[name]))[:MOST_SOURCES]
        return [Dataset(name, parts[name], self.profile) for name in sorted(largest)]

    def without(self, part: "Dataset") -> "Dataset":
        keys = {each.key for each in part.episodes}
        return replace(self, episodes=[each for each in self.episodes if each.key not in keys])


def open_dataset(
    path: Path, name: str, profile: Profile, stack: ExitStack, limits: Limits | None = None
) -> Dataset:
    """A folder, an archive or one recording. What is unpacked lasts as long as `stack`."""
    try:
        if is_archive(path) and not path.name.endswith(".zarr.zip"):
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="tengate-"))
            path = unpack(path, Path(scratch), limits)
        delivery = open_delivery(path, profile, fingerprints=False)
    except InspectionError as error:
        raise InspectionError(f"“{name}” cannot be used. {error}") from error
    return Dataset(name, [Located(delivery.root, each) for each in delivery.episodes], profile)


class Sampler:
    """Reads each episode once. The first set that it samples is the reference.

    The reference gives the channels and the length of a step, and its episodes are never in
    another sample.
    """

    def __init__(
        self, seed: int, camera: str, on_episode: Callable[[], None], barred: Barred
    ) -> None:
        self.seed, self.camera, self.on_episode, self.barred = seed, camera, on_episode, barred
        self.model: Examples | None = None
        self.held_out: set[str] = set()
        self._read: dict[tuple[Path, int], Examples | str] = {}
        self._renamed: set[tuple[Path, int]] = set()
        self._worker: Worker | None = None

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def reference(self, dataset: Dataset) -> tuple[Sample, list[str]]:
        sample, notes = self.sample(dataset)
        # Copies would count as independent evidence.
        distinct = {each.fingerprint or str(at): each for at, each in enumerate(sample.examples)}
        self.held_out = set(distinct)
        return replace(sample, examples=list(distinct.values())), notes

    def read(self, datasets: Sequence[Dataset]) -> None:
        """In recorded order, since each folder needs a new worker and episodes share files."""
        wanted = {e.key: (e, each.profile) for each in datasets for e in self._draw(each)}
        for key in sorted(wanted.keys() - self._read.keys()):
            self._read[key] = self._examples(*wanted[key])

    def sample(self, dataset: Dataset) -> tuple[Sample, list[str]]:
        """With a note on each kind of episode that was left out."""
        self.read([dataset])
        drawn, examples = self._draw(dataset), []
        faults: Counter[str] = Counter()
        for each in drawn:
            found = self._read[each.key]
            if isinstance(found, str):
                faults[found] += 1
            elif found.fingerprint in self.held_out:
                faults["it is also in the reference"] += 1
            else:
                examples.append(found)
        seconds = sum(each.seconds for each in examples) * len(dataset.episodes) / (len(drawn) or 1)
        notes = [
            f"Left out {count(number, 'episode')} of “{dataset.name}”: {why}."
            for why, number in faults.most_common(3)
        ]
        if any(each.key in self._renamed for each in drawn):
            notes.append(
                f"The channels of “{dataset.name}” are not named as the reference's are, so they "
                "were matched by position."
            )
        return Sample(examples, seconds), notes

    def _draw(self, dataset: Dataset) -> list[Located]:
        """One order serves every set, so a part and its whole share the episodes they read."""

        def lot(each: Located) -> bytes:
            return hashlib.blake2b(f"{self.seed} {each.entry.index}".encode()).digest()

        drawn: list[Located] = []
        frames = MOST_FILMED_FRAMES if self.camera else MOST_FRAMES
        for each in sorted(dataset.episodes, key=lot)[:MOST_EPISODES]:
            if frames > 0 or len(drawn) < LEAST_EPISODES:
                drawn.append(each)
                frames -= each.entry.frames
        return sorted(drawn, key=lambda each: each.key)

    def _examples(self, episode: Located, profile: Profile) -> Examples | str:
        """Or why there are none."""
        self.on_episode()
        if why := self.barred(episode.entry):
            return why
        if not self._worker or (self._worker.root, self._worker.profile) != (episode.root, profile):
            self.close()
            self._worker = Worker(episode.root, profile)
        step_s = self.model.step_s if self.model else None
        try:
            found = self._worker.ask("examples", episode.entry, step_s=step_s, camera=self.camera)
            self.model = self.model or found
            aligned = _aligned(found, self.model)
            if _channels(found) != _channels(aligned):
                self._renamed.add(episode.key)
            return aligned
        except InspectionError as error:
            return str(error)
        except WorkerLost as lost:
            return f"its reader {lost}"


def _channels(found: Examples) -> tuple[set[str], set[str]]:
    return set(found.state_names), set(found.action_names)


def _aligned(found: Examples, model: Examples) -> Examples:
    state = _order(found.state_names, model.state_names, "state")
    action = _order(found.action_names, model.action_names, "action")
    joints = {name: found.inputs[name][:, state] for name in ("state", "motion")}
    return replace(
        found,
        state_names=model.state_names,
        action_names=model.action_names,
        inputs=found.inputs | joints,
        actions=found.actions[:, :, action],
    )


def _order(names: list[str], wanted: list[str], stream: str) -> list[int]:
    """By name where both have the same names, and else by position."""
    if len(names) != len(wanted):
        raise InspectionError(
            f"its {stream} has {count(len(names), 'channel')} ({some(names)}), "
            f"and the reference's has {len(wanted):,} ({some(wanted)})"
        )
    if set(names) == set(wanted) and len(set(names)) == len(names):
        return [names.index(name) for name in wanted]
    return list(range(len(names)))
