"""The statistics that a LeRobot dataset declares, by which training scales its numbers."""

import json
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from inspection.episodes import Array, DeclaredStatistics, Episode, Json, Mismatch
from inspection.errors import InspectionError
from inspection.files import inside, read_json
from inspection.heartbeat import beat
from inspection.readers.naming import clean, items, mapping, number, whole
from inspection.readers.sources import LeRobotSource

OF_DATASET, OF_EPISODES = "meta/stats.json", "meta/episodes_stats.jsonl"
MAX_SAMPLED = 32
MAX_LINE_BYTES = 1 << 22
FIGURES = ("min", "max", "mean", "std")
EPISODE_NUMBER = re.compile(rb'"episode_index"\s*:\s*([0-9]{1,15})')


def mark_sample(sources: list[LeRobotSource]) -> None:
    """Evenly spaced episodes stand for the rest, since comparing all would slow the row checks."""
    size = min(len(sources), MAX_SAMPLED)
    for at in range(size):
        sources[at * len(sources) // size]["sampled"] = True


class Statistics:
    def __init__(self, root: Path) -> None:
        self.root = root

    def add_to(self, episode: Episode, index: int, columns: dict[str, Array]) -> None:
        for file in (OF_DATASET, OF_EPISODES):
            if not (self.root / file).exists():
                continue
            try:
                declared = self._of_dataset if file == OF_DATASET else self._of_episode(index)
            except InspectionError as error:
                episode.mismatches = [*(episode.mismatches or []), Mismatch(str(error))]
                continue
            for name, values in columns.items():
                own = mapping(declared.get(name))
                figures = {key: list(map(number, _flat(own[key]))) for key in FIGURES if key in own}
                if figures:
                    rows = whole(next(iter(_flat(own.get("count"))), None)) or None
                    episode.statistics.append(
                        DeclaredStatistics(
                            file, clean(name), values, figures, file == OF_EPISODES, rows
                        )
                    )

    @cached_property
    def _of_dataset(self) -> Json:
        return read_json(self.root, OF_DATASET)

    @cached_property
    def _offsets(self) -> dict[int, int]:
        """Where each episode's line begins. Parsing them all would cost more than the rows do."""
        offsets, at = {}, 0
        with inside(self.root, OF_EPISODES).open("rb") as file:
            while line := file.readline(MAX_LINE_BYTES):
                if match := EPISODE_NUMBER.search(line):
                    offsets[int(match[1])] = at
                at += len(line)
                beat()
        return offsets

    def _of_episode(self, index: int) -> Json:
        if index in self._offsets:
            with inside(self.root, OF_EPISODES).open("rb") as file:
                file.seek(self._offsets[index])
                with suppress(ValueError, RecursionError):
                    record = mapping(json.loads(file.readline(MAX_LINE_BYTES)))
                    return mapping(record.get("stats"))
        raise InspectionError(f"{OF_EPISODES} has no readable line for this episode")


def _flat(value: object) -> list[object]:
    """Figures have their column's shape, and a single one may stand bare."""
    flat = [value]
    while any(isinstance(item, list) for item in flat):
        flat = [n for item in flat for n in (items(item) if isinstance(item, list) else [item])]
    return flat
