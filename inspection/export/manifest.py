"""The manifest: where every episode came from, what was done to it, and what was left out."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from inspection.checks.registry import REGISTRY
from inspection.episodes import Json
from inspection.export.plan import HELD_OUT, TRAIN, Item
from sheets.words import count, some

if TYPE_CHECKING:
    from inspection.export.lerobot_files import Dataset

FORMAT = 1
MOST_REASONS = 20
# Beyond this, a timestamp of 32 bits is less exact than LeRobot asks by default.
LONG_EPISODE_S = 2048
LISTS = ("episodes", "left_out")


def summary(dataset: "Dataset", left_out: list[Item], name: str, about: Json) -> Json:
    """The manifest without its lists of episodes."""
    plan, fps = dataset.plan, dataset.plan.kind.rate
    frames: Counter[str] = Counter()
    videos: Counter[bool] = Counter()
    shifted: dict[tuple[Any, ...], list[float]] = defaultdict(lambda: [0, 0.0, 0])
    origins, loose, trimmed = Counter[Any](), set(), 0.0
    for item, record in dataset.records():
        frames[item.split] += record["frames"]
        origins[item.origin] += 1
        trimmed += record["trimmed_s"]
        loose |= set(record["loose"]) if plan.kind.state or plan.kind.action else set()
        for key, video in record["videos"].items():
            videos[video["copied"]] += 1
            if lag := item.lags.get(video["camera"]):
                total = shifted[item.origin.name, key, lag]
                total[:] = total[0] + 1, total[1] + video["shift_ms"], total[2] + video["blended"]
    lags = [
        {
            "origin": origin,
            "rig": lag.rig,
            "camera": key,
            "episodes": episodes,
            "measured": lag.lag and {n: getattr(lag.lag, n) for n in ("ms", "low", "high")},
            "shift_ms": round(total / episodes, 1),
            "not_removed": lag.why,
            "blended_episodes": blended,
        }
        for (origin, key, lag), (episodes, total, blended) in shifted.items()
    ]
    sizes = {TRAIN: dataset.trained, HELD_OUT: len(dataset.numbers) - dataset.trained}
    return {
        "format": FORMAT,
        "name": name,
        "made_with": f"Tengate {version('tengate')}",
        "about": about,
        "options": json.loads(json.dumps(asdict(plan.options))),
        "robot": plan.kind.robot,
        "fps": fps,
        "cameras": [view.key for view in plan.kind.views],
        "total_episodes": len(dataset.numbers),
        "total_frames": frames.total(),
        "total_tasks": len(dataset.tasks),
        "total_left_out": len(left_out),
        "hours": frames.total() / fps / 3600,
        "trimmed_s": round(trimmed, 3),
        "videos_copied": videos[True],
        "videos_encoded": videos[False],
        "splits": [
            {"name": n, "range": span, "episodes": sizes[n], "hours": frames[n] / fps / 3600}
            for n, span in dataset.splits.items()
        ],
        "held_out": plan.held_out,
        "lags": lags,
        "shifts_ms": _shifts(lags),
        "reasons": _reasons(left_out),
        "origins": [
            {"name": origin.name, "path": str(origin.root), "episodes": origins[origin]}
            | origin.about
            for origin in dict.fromkeys([*origins, *(item.origin for item in left_out)])
        ],
        "notes": [*plan.notes, *_notes(dataset, sorted(loose))],
    }


def _shifts(lags: list[Json]) -> dict[str, float]:
    """For each camera whose lag was removed, the mean over those episodes."""
    by_camera: dict[str, list[Json]] = defaultdict(list)
    for lag in lags:
        if not lag["not_removed"]:
            by_camera[lag["camera"]].append(lag)
    return {
        camera: round(
            sum(each["shift_ms"] * each["episodes"] for each in own)
            / sum(each["episodes"] for each in own),
            1,
        )
        for camera, own in by_camera.items()
    }


def _reasons(left_out: list[Item]) -> list[Json]:
    """Reasons that differ only in their details, or in the episode they name, count as one."""
    counts = Counter(i.left_out.partition(":")[0].partition(" of episode ")[0] for i in left_out)
    found = counts.most_common(MOST_REASONS)
    if rest := len(left_out) - sum(number for _, number in found):
        found.append(("other reasons", rest))
    return [{"reason": reason, "episodes": number} for reason, number in found]


def _notes(dataset: "Dataset", loose: list[str]) -> Iterator[str]:
    kind = dataset.plan.kind
    if any(item.kind and item.kind.resampled for item in dataset.plan.items):
        yield f"Streams with clocks of their own were resampled to {kind.rate:g} Hz."
    if not kind.action:
        yield "The episodes hold no actions, so no policy can be trained on them alone."
    items = [dataset.plan.items[number] for number in dataset.numbers]
    if failed := sum(item.entry.success is False for item in items):
        yield f"The vendor marks {count(failed, 'episode')} in it as failed attempts."
    if warned := Counter(name for item in items for name in item.about.get("warnings", ())):
        checks = [f"{title_of(name)} ({number:,})" for name, number in warned.most_common()]
        yield f"Episodes in it have warnings from these checks: {some(checks, 20)}."
    if loose:
        yield f"Camera {some(loose)} has a clock of its own, taken to start with the joints."
    if dataset.not_exported:
        yield f"Recorded but not exported: {some(sorted(dataset.not_exported), 20)}."
    if any(len({codec for codec, _ in used}) > 1 for used in dataset.formats.values()):
        yield "The videos have more than one codec. LeRobot reads them, but cannot join them."
    if max(dataset.lengths) / kind.rate > LONG_EPISODE_S:
        yield "An episode lasts over 34 minutes. Load the dataset with tolerance_s=0.001."


def title_of(check: str) -> str:
    return next((each.title.lower() for each in REGISTRY if each.name == check), check)


def _source(item: Item) -> Json:
    return {"key": item.key, "origin": item.origin.name, "id": item.entry.id}


def episodes(dataset: "Dataset") -> Iterator[Json]:
    for index, (item, record) in enumerate(dataset.records()):
        yield {
            "episode_index": index,
            "split": item.split,
            **_source(item),
            **{name: getattr(item.entry, name) for name in ("site", "operator", "rig", "success")},
            "tasks": record["tasks"],
            "frames": record["frames"],
            "seconds": round(record["frames"] / dataset.plan.kind.rate, 3),
            "fingerprint": item.fingerprint,
            **item.about,
            "data_file": dataset.data_path(index),
            **{name: record[name] for name in ("rows_sha256", "source_files", "source_rows")},
            **{name: record[name] for name in ("trimmed_s", "labels", "videos")},
        }


def left_out_rows(items: Iterable[Item]) -> Iterator[Json]:
    for item in items:
        yield _source(item) | {"seconds": round(item.seconds, 3), "reason": item.left_out}


def write(path: Path, head: Json, lists: Iterable[Iterable[Json]]) -> None:
    """One JSON document, with the summary on its first line and then a line for each episode."""
    with path.open("w", encoding="utf-8") as file:
        file.write(json.dumps(head).removesuffix("}"))
        for name, rows in zip(LISTS, lists, strict=True):
            file.write(f'\n,"{name}": [')
            for at, row in enumerate(rows):
                file.write(f"\n{',' if at else ''}{json.dumps(row)}")
            file.write("\n]")
        file.write("}\n")


def read_summary(file: IO[bytes]) -> Json:
    file.seek(0)
    return json.loads(file.readline() + b"}")


def read_rows(file: IO[bytes], name: str) -> Iterator[Json]:
    """One of `LISTS`, a row at a time."""
    file.seek(0)
    lines = iter(file.readline, b"")
    for line in lines:
        if line == f',"{name}": [\n'.encode():
            break
    for line in lines:
        if line.startswith(b"]"):
            return
        yield json.loads(line.removeprefix(b","))
