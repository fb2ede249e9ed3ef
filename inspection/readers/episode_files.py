"""Gives each HDF5 or Zarr episode the videos, sensor files and records that lie beside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from posixpath import basename, dirname, splitext
from typing import cast

from inspection.episodes import Entry, Json, Uninspected
from inspection.errors import InspectionError, cause
from inspection.files import VIDEO_SUFFIXES, walk
from inspection.readers import Listing, hdf5_records, naming
from inspection.readers.episode_paths import FORMATS, Owners, named_after, place
from inspection.readers.sources import SideFiles
from inspection.readers.stream_roles import role_of, words_of

UNNAMED = "video"
SAME_TAKE = "it shows the same take again"
PREVIEWS = {
    *("preview", "previews", "overlay", "overlays", "thumbnail", "thumbnails", "playback"),
    *("vis", "viz", "visualization", "visualisation", "annotated", "render", "renders"),
    *("fused", "concat", "combined", "merged", "grid", "tiled"),
}
# Folders that say what kind of file is in them, and not which camera made it.
PLAIN = re.compile(r"videos?|mp4|recordings?|observations?|cameras?|data|raw|chunk-[0-9]+", re.I)
IMAGES = (".jpg", ".jpeg", ".png", ".webp", ".bmp")
# Fewer images than this are snapshots.
MIN_IMAGES = 10
# DROID's and AgiBot's files. Those layouts keep all their pictures in video files.
FILMED = ("trajectory", "proprio_stats")
DROID_PARTS = re.compile(r"recordings|metadata_.*\.json")
ZARR_PARTS = ("data/", "meta/", "zarr.json")
OUTCOME_FOLDER = re.compile(r"(?:^|/)(success|fail)(?:ful|ed|ure)?s?(?:_episodes)?(?=/)")


def files_beside(path: Path) -> list[str]:
    """What belongs to an HDF5 file that is given alone. Its folder may hold anything else too."""
    folder, found = path.parent, []
    try:
        names = sorted(item.name for item in folder.iterdir() if item != path)
        others = [name for name in names if splitext(name)[1] == path.suffix]
        for plain in [name for name in names if PLAIN.fullmatch(name) and (folder / name).is_dir()]:
            names += [f"{plain}/{item.name}" for item in (folder / plain).iterdir()]
        for name in (name for name in names if name not in others and not name.startswith(".")):
            is_droids = path.stem == "trajectory" and DROID_PARTS.fullmatch(name)
            if not (is_droids or named_after(path.name, others, basename(name))):
                continue
            is_folder = (folder / name).is_dir() and not (folder / name).is_symlink()
            found += [f"{name}/{each}" for each in walk(folder / name)] if is_folder else [name]
    except OSError:
        return []
    return found


def attach(root: Path, files: list[str], listing: Listing) -> None:
    """`files` are the whole delivery's. Those that an episode takes are added to the listing's."""
    if not any(entry.format in FORMATS for entry in listing.entries):
        return
    stores = {place(entry) for entry in listing.entries if entry.format == "zarr"}
    chunks = tuple(f"{store}/{part}".lstrip("/") for store in stores for part in ZARR_PARTS)
    listing.files.update(name for name in files if name.startswith(chunks))
    owners = Owners(listing.entries)
    owned: dict[int, list[tuple[str, list[str]]]] = defaultdict(list)
    for name in files:
        if name not in listing.files and (found := owners.find(name)):
            owned[found[0]].append((name, found[1]))
    records = _Records(root, set(files), listing)
    for at, entry in enumerate(listing.entries):
        if entry.format in FORMATS and "error" not in entry.source:
            entry = records.apply(entry, [name for name, _ in owned[at]])
            listing.entries[at] = _with_files(entry, owned[at], listing.files)
    _mark_missing(listing.entries)
    robots = [
        listing.declared.get("robot"),
        *(e.robot for e in listing.entries if e.format in FORMATS),
    ]
    listing.declared["robot"] = naming.clean(", ".join(dict.fromkeys(filter(None, robots))))


def _with_files(entry: Entry, files: list[tuple[str, list[str]]], taken: set[str]) -> Entry:
    videos: dict[str, str] = {}
    others: dict[tuple[str, str], list[str]] = defaultdict(list)
    shared = set(place(entry).split("/"))
    for name, parts in sorted(files, key=lambda each: naming.natural(each[0])):
        folders = [part for part in parts[:-1] if part and part not in shared]
        suffix = splitext(name)[1].lower()
        if suffix not in VIDEO_SUFFIXES:
            # Numbered files are the frames of one stream.
            others["/".join([*folders, re.sub("[0-9]{3,}", "*", parts[-1])]), suffix].append(name)
            continue
        label = "/".join(p for p in (*folders, parts[-1]) if p and not PLAIN.fullmatch(p))
        label = f"camera_{label}" if re.fullmatch("[0-9]{1,2}", label) else label or UNNAMED
        # DROID keeps each camera's two lenses side by side in SERIAL-stereo.mp4.
        if PREVIEWS & {*words_of(label)} or re.fullmatch("[0-9]+-stereo", label):
            others[re.sub("[0-9]{3,}", "*", label), suffix].append(name)
        else:
            videos.setdefault(label, name)
    taken.update(videos.values())
    unread = list(_streams(others, taken, filmed=bool(videos)))
    if not videos and not unread:
        return entry
    source = cast(SideFiles, entry.source | {"folder": "", "file": place(entry)})
    source["videos"] = videos
    source["unread"] = [*source.get("unread", []), *map(list, unread)]
    return replace(entry, source=source)


def _streams(
    files: dict[tuple[str, str], list[str]], taken: set[str], *, filmed: bool
) -> Iterator[Uninspected]:
    """Those that hold a known kind of stream. The delivery names the rest as left out."""
    for (stem, suffix), names in files.items():
        label = naming.clean(f"{stem.rstrip('/') or '*'}{suffix}", 200)
        role, why = role_of(label), ""
        if suffix in VIDEO_SUFFIXES or (filmed and suffix.startswith(".svo")):
            role, why = "other", SAME_TAKE
        elif suffix.startswith(".svo"):
            role, why = "camera", "only the ZED SDK reads SVO files. Ask for their MP4 exports"
        elif suffix in IMAGES and len(names) >= MIN_IMAGES and role in ("camera", "other"):
            role, why = "camera", "folders of images are not read. Ask for video files"
        elif role in ("camera", "joints", "other"):
            continue
        taken.update(names)
        yield Uninspected(label, role, why)


def _mark_missing(entries: list[Entry]) -> None:
    """Judging compares the episodes of one folder, and these each have a folder of their own."""
    alike: dict[tuple[str, ...], list[SideFiles]] = defaultdict(list)
    shared = Counter(dirname(place(entry)) for entry in entries)
    for entry in entries:
        path = place(entry)
        if entry.format in FORMATS and shared[dirname(path)] == 1 and "error" not in entry.source:
            name = re.sub("[0-9]+", "", splitext(basename(path))[0])
            above = "" if name in FILMED else dirname(dirname(path))
            alike[name, above, entry.rig, entry.robot].append(cast(SideFiles, entry.source))
    for (name, *_), sources in alike.items():
        sets = Counter(tuple(source.get("videos", ())) for source in sources)
        usual = max(sets, key=lambda labels: (bool(labels), sets[labels]))
        most = 2 * sets[usual] > len(sources)
        for source in sources:
            videos = source.get("videos", {})
            if (most or (name in FILMED and not videos)) and {*videos} < {*usual}:
                source["videos"] = dict.fromkeys(usual, "") | videos


class _Records:
    """Reads each JSON record once. One that cannot be used becomes a note."""

    def __init__(self, root: Path, files: set[str], listing: Listing) -> None:
        self.root, self.files, self.listing = root, files, listing
        self.tasks: dict[str, dict[str, Json]] = {}

    def apply(self, entry: Entry, own: list[str]) -> Entry:
        """The recording's own word stands before a record's, and that before a folder's name."""
        said = self._said(entry, own)
        fields = naming.provenance(said)
        fields["labels"] |= entry.labels
        fields = {k: v for k, v in fields.items() if k == "labels" or not getattr(entry, k)}
        marks = (entry.success, naming.success_of(said), _filed_as(place(entry)))
        return replace(entry, success=next((m for m in marks if m is not None), None), **fields)

    def _said(self, entry: Entry, own: list[str]) -> Json:
        path = place(entry)
        droid = [name for name in own if re.fullmatch(r"metadata_.*\.json", basename(name))]
        name = droid[0] if droid else hdf5_records.agibot_name(path)
        if re.search(r"(^|/)traj_[0-9]+$", entry.id) and "env_name" in entry.labels:
            self.listing.files.add(hdf5_records.beside(path))
        if name not in self.files:
            return {}
        try:
            if not droid and name not in self.tasks:
                self.tasks[name] = {}
                self.tasks[name] = hdf5_records.agibot(self.root, name)
            said = hdf5_records.droid(self.root, name) if droid else None
        except (InspectionError, ValueError, RecursionError) as error:
            self.listing.notes.append(f"{name} was not used: {cause(error)}.")
            return {}
        self.listing.files.add(name)
        return self.tasks[name].get(basename(dirname(path)), {}) if said is None else said


def _filed_as(path: str) -> bool | None:
    """DROID files attempts under success and failure, and Isaac Lab writes NAME_failed.hdf5."""
    if re.search(r"_failed\.[a-z0-9]+$", path):
        return False
    folders = OUTCOME_FOLDER.findall(path.lower())
    return folders[-1] == "success" if folders else None
