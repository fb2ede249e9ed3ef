"""Opens a delivery and lists its episodes."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from posixpath import commonpath
from typing import cast

from inspection.episodes import Entry, Json
from inspection.errors import InspectionError, cause
from inspection.files import VIDEO_SUFFIXES, walk
from inspection.profile import Profile
from inspection.readers import Claims, Description, Listing, describe_each, unlisted
from inspection.readers.episode_files import attach, files_beside
from inspection.readers.episode_sheet import apply_sheet
from inspection.readers.expansion import check_episodes
from inspection.readers.naming import clean
from inspection.readers.sources import BagSource, ClipSource
from inspection.steps.checksums import LIST
from inspection.steps.detection import Part, detect, detect_file, left_out
from inspection.steps.measuring import batch_by, in_batches
from inspection.steps.stray_cameras import mark_stray_cameras
from inspection.steps.unread_files import DESCRIPTIONS, unread_files
from inspection.worker.client import Worker, WorkerLost

MAX_NOTES = 50
# Listed a file at a time, because their libraries can crash on a damaged one.
BY_FILE = ("hdf5", "zarr", "video")


@dataclass(frozen=True)
class Delivery:
    """`root` is the folder that the entries' sources are relative to.

    `declared` is JSON for `judge`: the vendor's claims, and notes on what could not be listed.
    """

    root: Path
    format: str
    episodes: list[Entry]
    declared: Json


def open_delivery(
    path: Path | str, profile: Profile | None = None, *, fingerprints: bool = True
) -> Delivery:
    """List the episodes of a folder, or of a single recording. Unpack an archive first.

    Fingerprints take one pass over the rows, which also replaces each declared length with the
    counted one. `measure_rows` gives both again, so skip them here when nothing needs them sooner.
    """
    with Worker(root_of(Path(path)), profile or Profile()) as worker:
        delivery = list_delivery(Path(path), worker)
        if not fingerprints:
            return delivery
        entries = [
            replace(
                entry, frames=rows["frames"], hours=rows["hours"], fingerprint=rows["fingerprint"]
            )
            for batch in in_batches(delivery.episodes)
            for entry, rows in zip(batch, batch_by(worker, batch), strict=True)
        ]
    return replace(delivery, episodes=entries)


def root_of(path: Path) -> Path:
    """The folder itself, or the one that holds a single recording."""
    try:
        if not (path.is_dir() or path.is_file()):
            raise InspectionError(f"{path} does not exist.")
        return path.resolve() if path.is_dir() else path.resolve().parent
    except OSError as error:
        raise InspectionError(f"{path} cannot be read: {cause(error)}.") from error


def list_delivery(path: Path, worker: Worker) -> Delivery:
    """`worker` reads the recordings, and must have been made for `root_of(path)`."""
    root = root_of(path)
    try:
        files = list(walk(root)) if path.is_dir() else []
        parts = detect(files) if path.is_dir() else detect_file(path.resolve())
    except OSError as error:
        raise InspectionError(f"{path} cannot be read: {cause(error)}.") from error
    if path.is_file() and parts[0].format == "hdf5":
        files = files_beside(path.resolve())
    listing = _list(worker, parts)
    attach(root, files, listing)
    entries = apply_sheet(root, files, listing)
    unread = [name for name in files if name not in listing.files and not LIST.search(name)]
    notes = left_out([name for name in unread if name not in listing.set_aside])
    notes += [clean(note, 1000) for note in listing.notes[:MAX_NOTES]]
    if (more := len(listing.notes) - MAX_NOTES) > 0:
        notes.append(f"{more:,} more notes like these are left out.")
    formats = ", ".join(dict.fromkeys(entry.format for entry in entries))
    named = {"files_not_inspected": unread_files(unread, listing.set_aside)}
    return Delivery(root, formats, entries, {**listing.declared, "notes": notes, **named})


def _list(worker: Worker, parts: list[Part]) -> Listing:
    """Several datasets in one delivery are listed as one, each under its folder's name."""
    whole, claims = Listing([]), []
    shared = commonpath([part.folder for part in parts])
    for part in parts:
        prefix = clean(part.folder.removeprefix(shared).lstrip("/")) if len(parts) > 1 else ""
        try:
            listing = _list_part(worker, part)
            check_episodes(len(whole.entries) + len(listing.entries))
        except InspectionError as error:
            listing = Listing([unlisted("all", part.format, str(error))], files=set(part.files))
        if not listing.entries and len(parts) > 1:
            listing.notes.append("It holds no episodes.")
        whole.files |= {part.folder + name for name in listing.files}
        if described := DESCRIPTIONS.get(part.format):
            whole.files |= {part.folder + name for name in part.files if described.fullmatch(name)}
        whole.set_aside |= {part.folder + name: why for name, why in listing.set_aside.items()}
        whole.notes += [f"{prefix}: {note}" if prefix else note for note in listing.notes]
        whole.entries += [
            replace(entry, id=prefix + entry.id, source=entry.source | {"folder": part.folder})
            for entry in listing.entries
        ]
        claims.append(listing.declared)
    whole.declared = _together(claims)
    if not whole.entries:
        raise InspectionError(" ".join(["The delivery holds no episodes.", *whole.notes[:3]]))
    if all("error" in entry.source for entry in whole.entries):
        raise InspectionError(f"The delivery cannot be read: {whole.entries[0].source['error']}.")
    whole.entries = _numbered(whole.entries)
    return whole


def _list_part(worker: Worker, part: Part) -> Listing:
    if part.error:
        raise InspectionError(part.error)
    if part.format == "video" and any(n.lower().endswith(VIDEO_SUFFIXES) for n in part.files):
        from inspection.readers.clip_listing import list_clips

        files = [name for name in part.files if not LIST.search(name)]
        return list_clips(files, worker.profile, partial(_describe, worker, "video", part.folder))
    if part.format in BY_FILE:
        return _describe_each(worker, part.format, part.folder, part.files)
    try:
        listing = worker.ask("listing", format=part.format, folder=part.folder, files=part.files)
    except WorkerLost as lost:
        raise InspectionError(f"its reader {lost}") from lost
    if part.format == "lerobot":
        mark_stray_cameras(listing, part.files)
    if part.format == "mcap":
        _probe_videos_beside(worker.root / part.folder, listing)
    return listing


def _describe_each(worker: Worker, format: str, folder: str, files: list[str]) -> Listing:
    describe = partial(_describe, worker, format, folder)
    return describe_each(format, worker.root / folder, worker.profile, files, describe)


def _describe(worker: Worker, format: str, folder: str, name: str) -> Description:
    try:
        return worker.ask("describe", format=format, name=name, folder=folder)
    except WorkerLost as lost:
        raise InspectionError(f"{name} cannot be read: its reader {lost}") from lost


def _probe_videos_beside(folder: Path, listing: Listing) -> None:
    """Give each video beside a message log its length and its own rate, whatever the profile's."""
    videos = [video for e in listing.entries for video in cast(BagSource, e.source)["videos"]]
    with Worker(folder, Profile()) as worker:
        clips = _describe_each(worker, "video", "", [video["file"] for video in videos]).entries
    for video, clip in zip(videos, clips, strict=True):
        video.update(cast(ClipSource, clip.source))
        video["frames"] = clip.frames


def _together(claims: list[Claims]) -> Claims:
    """What several datasets declare. A total or a rate stands only if it speaks for them all."""
    rates = {claim.get("fps") for claim in claims}
    robots = dict.fromkeys(filter(None, (claim.get("robot") for claim in claims)))
    return {
        "episodes": _total([claim.get("episodes") for claim in claims]),
        "frames": _total([claim.get("frames") for claim in claims]),
        "fps": rates.pop() if len(rates) == 1 else None,
        "robot": clean(", ".join(robots)),
        "cameras": {name: size for c in claims for name, size in c.get("cameras", {}).items()},
    }


def _total(counts: list[int | None]) -> int | None:
    return sum(filter(None, counts)) if all(counts) else None


def _numbered(entries: list[Entry]) -> list[Entry]:
    """`a.h5` and `a.hdf5` must not share an id."""
    seen: set[str] = set()
    numbered = []
    for index, entry in enumerate(entries):
        name = f"{entry.id} ({index})" if entry.id in seen else entry.id
        seen.add(name)
        is_right = (entry.id, entry.index) == (name, index)
        numbered.append(entry if is_right else replace(entry, id=name, index=index))
    return numbered
