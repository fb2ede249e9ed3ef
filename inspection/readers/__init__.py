"""One reader for each format. Each is imported only when a delivery needs it."""

import importlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from inspection.episodes import Entry, Episode, Json
from inspection.errors import InspectionError
from inspection.profile import Profile
from inspection.readers.naming import clean
from inspection.workers import Worker, WorkerLost

MODULES = {
    "lerobot": "lerobot",
    "rlds": "rlds",
    "hdf5": "hdf5",
    "mcap": "bags",
    "rosbag2": "bags",
    "video": "clips",
}


@dataclass
class Listing:
    """`declared` holds the vendor's claims: fps, episodes, frames, robot and cameras.

    `files` are those that the episodes are read from. Any other recording is named as left out.
    """

    entries: list[Entry]
    declared: Json = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    files: set[str] = field(default_factory=set)


class Reader(Protocol):
    def listing(self, files: list[str]) -> Listing: ...

    def read(self, entry: Entry) -> Episode: ...


def reader_for(format: str, root: Path, profile: Profile) -> Reader:
    module = importlib.import_module(f"{__name__}.{MODULES[format.partition('-')[0]]}")
    return module.Reader(root, profile)


def unlisted(name: str, format: str, error: str, **fields: Any) -> Entry:
    """An episode of which nothing is known but what is wrong with it."""
    return Entry(clean(name), 0, format, 0, None, source={"error": clean(error)}, **fields)


def describe_each(format: str, root: Path, profile: Profile, files: list[str]) -> Listing:
    """List files whose library might crash on them, by their reader's `describe` in a worker."""
    listing = Listing([], files=set(files))
    with Worker(root, profile) as worker:
        for name in files:
            try:
                found = worker.ask("describe", format=format, name=name)
            except (InspectionError, WorkerLost) as error:
                lost = isinstance(error, WorkerLost)
                problem = f"{name} cannot be read: its reader {error}" if lost else str(error)
                listing.entries.append(unlisted(name, format, problem))
                listing.entries[-1].source["file"] = name
                continue
            listing.entries += map(Entry.from_json, found["entries"])
            listing.declared = found["declared"] | listing.declared
    return listing
