"""One reader for each format. Each is imported only when a delivery needs it."""

import importlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from inspection.episodes import Entry, Episode, Json
from inspection.profile import Profile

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
    """`declared` holds the vendor's claims: fps, episodes, frames, robot and cameras."""

    entries: list[Entry]
    declared: Json = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Reader(Protocol):
    def listing(self, files: list[str]) -> Listing: ...

    def read(self, entry: Entry) -> Episode: ...


def reader_for(format: str, root: Path, profile: Profile) -> Reader:
    module = importlib.import_module(f"{__name__}.{MODULES[format.partition('-')[0]]}")
    return module.Reader(root, profile)
