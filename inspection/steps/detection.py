"""Tells from a folder's files what it holds, and where, and names what no reader took."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inspection.errors import InspectionError
from inspection.files import VIDEO_SUFFIXES
from inspection.readers.naming import NOT_INSPECTED, clean, natural
from sheets.words import some

ROS1_SUFFIXES = (".bag", ".bag.active")
SUFFIXES = {
    "hdf5": (".hdf5", ".h5", ".hdf"),
    "mcap": tuple(f".{kind}{end}" for kind in ("mcap", "db3") for end in ("", ".zstd", ".zst"))
    + ROS1_SUFFIXES,
}
MAGIC = {b"\x89HDF": "hdf5", b"\x89MCA": "mcap", b"SQLi": "mcap", b"#ROS": "mcap"}
# A format that keeps a dataset in a folder: its name, the file that describes it, and its content.
DATASETS = {
    "lerobot": ("LeRobot", "meta/info.json", r"data/chunk-[0-9]+/[^/]+\.parquet"),
    "rlds": ("RLDS", "features.json", r"[^/]+\.tfrecords?(-[0-9]+-of-[0-9]+)?"),
}
LEROBOT_V1 = "meta_data/info.json"
# A replay buffer is told by its list of episodes, since the files that describe it are hidden.
ZARR = re.compile(r"(?:(.*)/)?meta/episode_ends/(?:0|c/0|zarr\.json)|(.*\.zarr\.zip)")
# HDF5 files that describe the recordings beside them, and are no episodes.
DESCRIPTIVE = re.compile(
    r"(^|/)((camera|norm|dataset)s?_)?(calib(ration)?|intrinsics|extrinsics|stats)\.(h5|hdf5?)$",
    re.IGNORECASE,
)
KNOWN = "Tengate reads LeRobot, RLDS, HDF5, Zarr, MCAP, ROS bags and folders of video clips"
# Files that may hold recordings, by how their names end, and what to do about those left unread.
UNREAD = {
    ("/",): "Links to folders are not followed, and a folder needs permission to be read",
    (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".7z", ".rar"): "Unpack the archives first",
    VIDEO_SUFFIXES: "Video that is no episode's camera counts only if it is inspected alone",
    SUFFIXES["hdf5"] + SUFFIXES["mcap"]: "What lies inside another dataset must be inspected alone",
    (".parquet", ".npz", ".npy", ".pkl", ".zarr", ".mdb", ".svo", ".svo2", ".vrs", ".rrd"): KNOWN,
}


@dataclass(frozen=True)
class Part:
    """One dataset within a delivery. `files` are relative to `folder`, which is "" or ends in /."""

    format: str
    folder: str
    files: list[str]
    error: str = ""


def detect(files: list[str]) -> list[Part]:
    """Every dataset, of whatever format."""
    files = sorted(files)
    parts = [part for format in DATASETS for part in _datasets(format, files)]
    taken = {part.folder + name for part in parts for name in part.files}
    loose = [name for name in files if name not in taken and not DESCRIPTIVE.search(name)]
    for format, suffixes in SUFFIXES.items():
        if found := _ending(loose, suffixes):
            parts.append(_loose(format, found, loose if format == "mcap" else found))
    buffers = {match[1] or match[2] or "" for match in map(ZARR.fullmatch, loose) if match}
    if found := sorted(buffers, key=natural):
        parts.append(_loose("zarr", found, found))
    # Beside a robot's recordings, video is a preview or a stray camera, and no hours of its own.
    if not parts and any(name.lower().endswith(VIDEO_SUFFIXES) for name in loose):
        parts.append(Part("video", "", loose))
    if parts:
        return sorted(parts, key=lambda part: natural(part.folder))
    if not files:
        raise InspectionError("The delivery is empty.")
    advice = next((advice for _, advice in _unread(files)), KNOWN)
    raise InspectionError(f"No recording was found. {advice}.")


def detect_file(path: Path) -> list[Part]:
    """A single file is told by its content, whatever its name."""
    with path.open("rb") as file:
        head = file.read(8)
    format = "video" if head[4:] == b"ftyp" else MAGIC.get(head[:4])
    return [Part(format, "", [path.name])] if format else detect([path.name])


def left_out(files: list[str]) -> list[str]:
    """A note on each kind of these files that may hold recordings."""
    return [
        f"{NOT_INSPECTED}: {some([clean(name, 200) for name in names])}. {advice}."
        for names, advice in _unread(files)
    ]


def _unread(files: list[str]) -> Iterator[tuple[list[str], str]]:
    # A Zarr store is a folder of countless pieces, and `meta` holds tables that are no recordings.
    names = {re.sub(r"(?<=\.zarr)/.*", "", name) for name in files if "/meta/" not in f"/{name}"}
    for suffixes, advice in UNREAD.items():
        if found := [n for n in _ending(list(names), suffixes) if not DESCRIPTIVE.search(n)]:
            yield found, advice


def _datasets(format: str, files: list[str]) -> Iterator[Part]:
    title, marker, content = DATASETS[format]
    pattern = re.compile(f"(.*/)?{content}")
    filled = {match[1] or "" for name in files if (match := pattern.fullmatch(name))}
    marked = {name.removesuffix(marker) for name in files if f"/{name}".endswith(f"/{marker}")}
    if format == "lerobot":
        marked |= {n.removesuffix(LEROBOT_V1) for n in files if f"/{n}".endswith(f"/{LEROBOT_V1}")}
    for folder in marked | filled:
        own = _within(folder, files)
        if folder not in marked:
            # A dataset's templates may put its content deeper than usual.
            if not any(folder.startswith(other) for other in marked):
                yield Part(format, folder, own, f"it looks like {title}, but {marker} is missing")
        elif format == "lerobot" or folder in filled or "dataset_info.json" in own:
            yield Part(format, folder, own)


def _ending(files: list[str], suffixes: tuple[str, ...]) -> list[str]:
    return sorted((name for name in files if name.lower().endswith(suffixes)), key=natural)


def _within(folder: str, files: list[str]) -> list[str]:
    """The sorted `files` that are under `folder`, relative to it."""
    first, stop = (bisect_left(files, folder + end) for end in ("", "\U0010ffff"))
    return [name[len(folder) :] for name in files[first:stop]]


def _loose(format: str, found: list[str], files: list[str]) -> Part:
    """The folders that wrap all of `found` are no part of an episode's name."""
    folder = found[0].rpartition("/")[0]
    while folder and not all(name.startswith(f"{folder}/") for name in found):
        folder = folder.rpartition("/")[0]
    folder = f"{folder}/" if folder else ""
    return Part(format, folder, [n.removeprefix(folder) for n in files if n.startswith(folder)])
