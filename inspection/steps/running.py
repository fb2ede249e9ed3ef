"""The four steps as one call, spread over the machine's cores."""

import os
import queue
import tempfile
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from inspection.episodes import Entry, Json
from inspection.errors import InspectionError, cause
from inspection.files import decode
from inspection.files.archives import Limits, is_archive, unpack
from inspection.measurement_types import Rows, Video
from inspection.profile import Profile
from inspection.readers.naming import clean
from inspection.readers.urdf import read_urdf
from inspection.reports.report import NOT_INSPECTED, Report
from inspection.steps.checksums import verify_files
from inspection.steps.judging import judge
from inspection.steps.listing import list_delivery, root_of
from inspection.steps.measuring import batch_by, in_batches, rows_by, video_by
from inspection.steps.samples import Sample, narrowed
from inspection.worker.client import Worker
from sheets.words import some

T = TypeVar("T")
# Told the stage, how much of it is done, and its total.
Progress = Callable[[str, int, int], None]
# Fewer rows than this are measured sooner than workers can start.
MANY_ROWS = 1_500_000
MAX_URDF_BYTES = 20 << 20


@dataclass(frozen=True)
class Measurements:
    """What `judge` takes. `files` is None where they were not hashed."""

    episodes: list[tuple[Entry, Rows, Video | None]]
    declared: Json
    files: Json | None


def inspect(
    path: Path | str,
    *,
    profile: Profile | None = None,
    urdf: Path | str | None = None,
    video: bool = True,
    jobs: int | None = None,
    limits: Limits | None = None,
    progress: Progress | None = None,
    fork: bool = False,
    only: Collection[str] = (),
    sample: Sample | None = None,
) -> Report:
    """Check the delivery in a folder, a zip, a tar or a single recording.

    `urdf` is the path of a URDF file. `jobs` is the number of processes, by default one for each
    core. Without `video`, no picture is decoded and no video file is hashed. `fork` saves a
    process's start-up, and suits only a caller that holds little memory and no connections.
    `only` names the episodes to check, by id or as "last"; no file is then hashed.
    `sample` says that the folder holds the files of those episodes alone.
    """
    profile = profile or Profile()
    if profile != Profile():
        profile = Profile.from_json(profile.to_json())  # Its constructor checks nothing.
    description = None if urdf is None else load_urdf(Path(urdf))
    found = measure(
        Path(path),
        profile,
        video=video,
        jobs=jobs,
        limits=limits,
        progress=progress,
        fork=fork,
        only=only,
        sample=sample,
    )
    return judge(
        found.episodes,
        profile=profile,
        urdf=description,
        declared=found.declared,
        files=found.files,
    )


def measure(
    path: Path,
    profile: Profile,
    *,
    video: bool = True,
    jobs: int | None = None,
    limits: Limits | None = None,
    progress: Progress | None = None,
    fork: bool = False,
    only: Collection[str] = (),
    sample: Sample | None = None,
) -> Measurements:
    """All of `inspect` but the judging."""
    jobs, tell = jobs or cores(), progress or (lambda stage, done, total: None)
    damaged: list[str] = []
    with ExitStack() as stack:
        # A zipped replay buffer has a file for each frame, and is read as it is.
        if is_archive(path) and not path.name.endswith(".zarr.zip"):
            tell("Unpacking", 0, 1)
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="tengate-"))
            path = unpack(path, Path(scratch), limits, damaged=damaged)
        tell("Listing episodes", 0, 1)
        root = root_of(path)
        first = stack.enter_context(Worker(root, profile, fork=fork))
        delivery = narrowed(list_delivery(path, first), sample)
        entries = _chosen(delivery.episodes, only) if only else delivery.episodes
        others = [stack.enter_context(Worker(root, profile)) for _ in range(jobs - 1)]
        workers = WorkerPool([*others, first])
        light = delivery.format.startswith("lerobot") and sum(e.frames for e in entries) < MANY_ROWS
        if light or jobs == 1:
            rows = []
            for batch in in_batches(entries):
                rows += batch_by(first, batch)
                tell("Checking rows", len(rows), len(entries))
        else:
            rows = workers.measure(rows_by, entries, partial(tell, "Checking rows"))
        filmed = [entry for entry, row in zip(entries, rows, strict=True) if row.get("cameras")]
        seen = workers.measure(video_by, filmed, partial(tell, "Decoding video")) if video else []
        videos = {entry.index: each for entry, each in zip(filmed, seen, strict=False)}
        files = None
        if (video or not filmed) and not only:
            files = verify_files(path, partial(tell, "Hashing files"), jobs=jobs if filmed else 1)
    measurements = [(e, row, videos.get(e.index)) for e, row in zip(entries, rows, strict=True)]
    declared = delivery.declared | ({"episodes": None, "frames": None} if only else {})
    if damaged:
        note = f"{NOT_INSPECTED}: {some([clean(n) for n in damaged])}. The zip is damaged there."
        declared = declared | {"notes": [note, *declared["notes"]]}
    return Measurements(measurements, declared, files)


def _chosen(entries: list[Entry], names: Collection[str]) -> list[Entry]:
    ids = [entry.id for entry in entries]
    wanted = {ids[-1] if name == "last" and name not in ids else name for name in names}
    if unknown := sorted(wanted.difference(ids)):
        raise InspectionError(
            f"The delivery has no episode {some(unknown)}. Its episodes are {some(ids)}."
        )
    return [entry for entry in entries if entry.id in wanted]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def load_urdf(path: Path) -> str:
    """Read first, so that a mistake in it is told before hours of decoding and not after."""
    try:
        if path.stat().st_size > MAX_URDF_BYTES:
            raise InspectionError("The URDF is over the limit of 20 MB.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise InspectionError(f"The URDF {path} cannot be read: {cause(error)}.") from error
    read_urdf(text)
    return text


class WorkerPool:
    """Workers that each take the next episode when they are free."""

    def __init__(self, workers: list[Worker]) -> None:
        self.workers = workers
        # Last in, first out: a worker that has not been needed is never started.
        self.free: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in workers:
            self.free.put(worker)

    def measure(
        self,
        task: Callable[[Worker, Entry], T],
        entries: list[Entry],
        tell: Callable[[int, int], None],
    ) -> list[T]:
        def run(entry: Entry) -> T:
            worker = self.free.get()
            try:
                return task(worker, entry)
            finally:
                self.free.put(worker)

        pool = ThreadPoolExecutor(len(self.workers))
        try:
            tell(0, len(entries))
            futures = [pool.submit(run, entry) for entry in entries]
            for done, future in enumerate(as_completed(futures), start=1):
                future.result()
                tell(done, len(entries))
            return [future.result() for future in futures]
        finally:
            # On an interrupt, do not wait: closing the workers ends what the threads wait for.
            pool.shutdown(wait=False, cancel_futures=True)


Crew = WorkerPool
