"""Writes a planned dataset, with its episodes spread over worker processes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from inspection.episodes import Entry, Json
from inspection.errors import InspectionError
from inspection.export import card, manifest
from inspection.export.lags import to_remove
from inspection.export.output_folder import CARD, INFO, MANIFEST, SUMS, OutputFolder, video_path
from inspection.export.plan import Item, NothingToExport, Origin, Plan
from inspection.steps.running import Progress, WorkerPool, cores
from inspection.worker.client import Worker, WorkerLost

# Raise it when staged episodes change, so that none from before an upgrade is taken up.
STAGING_VERSION = 2
NOT_WRITTEN = "it could not be written"


class Workers:
    """The processes that read one origin. Asking for another's ends them."""

    def __init__(self, jobs: int | None) -> None:
        self.jobs, self.stack = jobs or cores(), ExitStack()
        self.current: tuple[Origin, WorkerPool] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def pool(self, origin: Origin) -> WorkerPool:
        if self.current is None or self.current[0] is not origin:
            self.stack.close()
            workers = [Worker(origin.root, origin.profile) for _ in range(self.jobs)]
            self.current = (origin, WorkerPool([self.stack.enter_context(w) for w in workers]))
        return self.current[1]


def write(
    plan: Plan,
    out: Path,
    *,
    name: str = "Training set",
    about: Json | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Json:
    """Returns the manifest's summary. `out` is new, empty, or left by an interrupted call."""
    folder = OutputFolder(out.resolve())
    with folder.claimed(), Workers(jobs) as workers:
        tell = progress or (lambda stage, done, total: None)
        return write_into(folder, plan, name, about or {}, workers, tell)


def write_into(
    out: OutputFolder, plan: Plan, name: str, about: Json, workers: Workers, tell: Progress
) -> Json:
    # These load PyArrow, 35 MB that a server which only lists training sets does not need.
    from inspection.export import episode_files
    from inspection.export.lerobot_files import Dataset

    out.begin(_hash(plan, about.get("source_stamp", "")))
    failed = _write_episodes(out, plan, workers, tell)
    workers.stack.close()
    left_out = [*plan.left_out, *failed.values()]
    for number in failed:
        for view in plan.kind.views:
            (out.path / video_path(view.key, number)).unlink(missing_ok=True)
    numbers = [number for number in range(len(plan.items)) if number not in failed]
    if not numbers:
        raise NothingToExport([*failed.values(), *plan.left_out])
    tell("Writing the tables", 0, 1)
    dataset = Dataset(plan, numbers, out)
    files = dataset.write()
    summary = manifest.summary(dataset, left_out, name, about) | {"not_written": len(failed)}
    lists = (manifest.episodes(dataset), manifest.left_out_rows(left_out))
    manifest.write(out.path / MANIFEST, summary, lists)
    (out.path / CARD).write_text(card.card(summary), "utf-8")
    # Without it no loader opens the folder, so it comes after all that a loader reads.
    with out.replacing(out.path / INFO) as part:
        part.write_text(json.dumps(dataset.info(), indent=2))
    with (out.path / SUMS).open("w") as sums:
        for file in (*files, INFO, MANIFEST):
            sums.write(f"{episode_files.sha256(out.path / file)}  {file}\n")
        for _, record in dataset.records():
            sums.writelines(f"{v['sha256']}  {v['file']}\n" for v in record["videos"].values())
    out.finish()
    return summary


def _hash(plan: Plan, source_stamp: str) -> str:
    """Of all that the staged episodes depend on."""
    digest = hashlib.sha256(repr((STAGING_VERSION, source_stamp, plan.kind)).encode())
    for item in plan.items:
        shifts = (to_remove(item.lags.values()), item.may_blend)
        source = (item.key, str(item.origin.root), item.fingerprint, item.entry.task)
        digest.update(repr((source, item.kind, item.frames, shifts, item.idle_ends)).encode())
    return digest.hexdigest()


def _write_episodes(
    out: OutputFolder, plan: Plan, workers: Workers, tell: Progress
) -> dict[int, Item]:
    """Returns those that could not be written, by their place in the plan."""
    waiting: dict[Origin, dict[int, int]] = defaultdict(dict)
    for number, item in enumerate(plan.items):
        if not out.holds(number):
            waiting[item.origin][item.entry.index] = number
    failed, done = {}, len(plan.items) - sum(map(len, waiting.values()))
    for origin, numbers in waiting.items():
        # In recorded order, in which a shared file is read only once.
        ordered = [numbers[index] for index in sorted(numbers)]
        entries = [plan.items[number].entry for number in ordered]
        told = partial(_tell, tell, done, len(plan.items))
        reasons = workers.pool(origin).measure(_task(out, plan, numbers), entries, told)
        done += len(numbers)
        for number, why in zip(ordered, reasons, strict=True):
            if why:
                failed[number] = replace(plan.items[number], left_out=f"{NOT_WRITTEN}: {why}")
    return failed


def _tell(tell: Progress, before: int, total: int, done: int, _: int) -> None:
    tell("Writing episodes", before + done, total)


def _task(out: OutputFolder, plan: Plan, numbers: dict[int, int]) -> Callable[[Worker, Entry], str]:
    from inspection.export import episode_files

    def write_one(worker: Worker, entry: Entry) -> str:
        number = numbers[entry.index]
        job = {"item": plan.items[number], "kind": plan.kind, "number": number, "out": out}
        try:
            unwritable = worker.ask("apply", entry, function=episode_files.write, **job)
        except WorkerLost as lost:
            return f"its reader {lost}"
        except InspectionError as error:
            return str(error)
        if unwritable:
            raise out.unwritable(unwritable)
        return ""

    return write_one
