"""Small pictures of many episodes, made by one capped subprocess."""

from collections.abc import Generator, Iterable
from pathlib import Path

from inspection.episodes import Entry
from inspection.errors import InspectionError
from inspection.profile import Profile
from inspection.worker.client import Worker, WorkerLost
from inspection.worker.thumbnails import thumbnail

#: Somebody is waiting for the page, so a decoder that hangs is stopped sooner than in a job.
PATIENCE_S = 20.0


def read_thumbnails(
    root: Path, entries: Iterable[Entry], profile: Profile
) -> Generator[bytes | None, None, None]:
    """A JPEG for each entry in turn, or None where none can be made. Close it to stop early."""
    with Worker(root, profile, PATIENCE_S) as worker:
        for entry in entries:
            try:
                yield worker.ask("apply", entry, function=thumbnail)
            except (WorkerLost, InspectionError):
                yield None
