"""One reader for each format. Each is imported only when a delivery needs it."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypedDict

from inspection.episodes import Entry, Episode, Json
from inspection.errors import InspectionError
from inspection.profile import Profile
from inspection.readers.expansion import check_episodes
from inspection.readers.naming import clean

MODULES = {
    "lerobot": "lerobot",
    "rlds": "rlds",
    "hdf5": "hdf5",
    "zarr": "replay_buffers",
    "mcap": "bags",
    "rosbag1": "bags",
    "rosbag2": "bags",
    "video": "clips",
}


class CameraSize(TypedDict, total=False):
    width: int | None
    height: int | None


class Claims(TypedDict, total=False):
    """What the vendor's metadata says of a dataset."""

    fps: float | None
    episodes: int | None
    frames: int | None
    robot: str
    cameras: dict[str, CameraSize]


class Description(TypedDict):
    """The episodes of one file, as JSON."""

    entries: list[Json]
    declared: Claims


@dataclass
class Listing:
    """`files` are those that the episodes are read from. Other recordings are named as left out."""

    entries: list[Entry]
    declared: Claims = field(default_factory=Claims)
    notes: list[str] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    # Files that are known to hold no recording of their own, with the reason.
    set_aside: dict[str, str] = field(default_factory=dict)


class Reader(Protocol):
    def listing(self, files: list[str]) -> Listing: ...

    def read(self, entry: Entry) -> Episode: ...


def reader_for(format: str, root: Path, profile: Profile) -> Reader:
    module = importlib.import_module(f"{__name__}.{MODULES[format.partition('-')[0]]}")
    return module.Reader(root, profile)


def unlisted(name: str, format: str, error: str, **fields: Any) -> Entry:
    """An episode of which nothing is known but what is wrong with it."""
    return Entry(clean(name), 0, format, 0, None, source={"error": clean(error)}, **fields)


def describe_each(
    format: str,
    root: Path,
    profile: Profile,
    files: list[str],
    describe: Callable[[str], Description] | None = None,
) -> Listing:
    """List a format whose files each stand alone. `describe` is by default the reader's own."""
    reader: Any = None if describe else reader_for(format, root, profile)
    listing = Listing([], files=set(files))
    for name in files:
        try:
            found = (describe or reader.describe)(name)
        except InspectionError as error:
            listing.entries.append(unlisted(name, format, str(error)))
            listing.entries[-1].source["file"] = name
            continue
        listing.entries += map(Entry.from_json, found["entries"])
        listing.declared = found["declared"] | listing.declared
        check_episodes(len(listing.entries))
    return listing
