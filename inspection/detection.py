"""Tells from a folder's files what it holds, and where."""

import re
from dataclasses import dataclass
from pathlib import Path

from inspection.errors import InspectionError
from inspection.files import VIDEO_SUFFIXES
from inspection.readers.naming import natural

SUFFIXES = {
    "hdf5": (".hdf5", ".h5", ".hdf"),
    "mcap": tuple(f".{kind}{end}" for kind in ("mcap", "db3") for end in ("", ".zstd", ".zst")),
    "video": VIDEO_SUFFIXES,
}
MAGIC = {b"\x89HDF": "hdf5", b"\x89MCA": "mcap", b"SQLi": "mcap"}
HINTS = {
    r"(^|/)data/chunk-[0-9]+/.*\.parquet$": "It looks like LeRobot, but meta/info.json is missing",
    r"\.tfrecord": "It looks like RLDS, but features.json is missing",
    r"\.bag$": "It holds ROS 1 bags. Convert them first, with `mcap convert` or `rosbags-convert`",
    r"\.(zip|tar|tgz|gz|7z|rar)$": "It holds archives. Unpack them, or give one of them",
}


@dataclass(frozen=True)
class Part:
    """One dataset within a delivery. `files` are relative to `folder`, which is "" or ends in /."""

    format: str
    folder: str
    files: list[str]


def detect(files: list[str]) -> list[Part]:
    for format, marker in (("lerobot", "meta/info.json"), ("rlds", "features.json")):
        folders = [n.removesuffix(marker) for n in files if f"/{n}".endswith(f"/{marker}")]
        parts = [_part(format, folder, files) for folder in sorted(folders, key=natural)]
        if format == "rlds":
            parts = [
                p for p in parts if any(re.search("tfrecord|dataset_info", n) for n in p.files)
            ]
        if parts:
            return parts
    hints = [hint for pattern, hint in HINTS.items() if any(re.search(pattern, n) for n in files)]
    for format, suffixes in SUFFIXES.items():
        found = sorted((name for name in files if name.lower().endswith(suffixes)), key=natural)
        # The videos of a broken dataset must not pass as a sound delivery of clips.
        if found and not (format == "video" and hints and "archives" not in hints[0]):
            folder = _shared_folder(found)
            return [_part(format, folder, files if format == "mcap" else found)]
    if not files:
        raise InspectionError("The delivery is empty.")
    known = "Tengate reads LeRobot, RLDS, HDF5, MCAP, rosbag2 and folders of video clips"
    raise InspectionError(f"No recording was found. {hints[0] if hints else known}.")


def detect_file(path: Path) -> list[Part]:
    """A single file is told by its content, whatever its name."""
    with path.open("rb") as file:
        head = file.read(8)
    format = "video" if head[4:] == b"ftyp" else MAGIC.get(head[:4])
    return [Part(format, "", [path.name])] if format else detect([path.name])


def _part(format: str, folder: str, files: list[str]) -> Part:
    return Part(format, folder, [n.removeprefix(folder) for n in files if n.startswith(folder)])


def _shared_folder(files: list[str]) -> str:
    """The wrapping folders, which are no part of an episode's name."""
    folder = files[0].rpartition("/")[0]
    while folder and not all(name.startswith(f"{folder}/") for name in files):
        folder = folder.rpartition("/")[0]
    return f"{folder}/" if folder else ""
