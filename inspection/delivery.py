"""Opens a delivery and lists its episodes."""

from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import commonpath

from inspection.detection import Part, detect, detect_file, left_out
from inspection.episodes import Entry, Json
from inspection.errors import InspectionError, cause
from inspection.files import walk
from inspection.measuring import measure_rows
from inspection.profile import Profile
from inspection.readers import Listing, reader_for, unlisted
from inspection.readers.episode_sheet import apply_sheet
from inspection.readers.naming import clean

MAX_NOTES = 50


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
    profile, path = profile or Profile(), Path(path)
    try:
        if not (path.is_dir() or path.is_file()):
            raise InspectionError(f"{path} does not exist.")
        path = path.resolve()
        root, files = (path, list(walk(path))) if path.is_dir() else (path.parent, [])
        parts = detect(files) if path.is_dir() else detect_file(path)
    except OSError as error:
        raise InspectionError(f"{path} cannot be read: {cause(error)}.") from error
    listing = _list(root, parts, profile)
    entries = apply_sheet(root, files, listing)
    if fingerprints:
        entries = [
            replace(entry, **{key: rows[key] for key in ("frames", "hours", "fingerprint")})
            for entry, rows in zip(entries, measure_rows(root, entries, profile), strict=True)
        ]
    unread = left_out([name for name in files if name not in listing.files])
    notes = unread + [clean(note, 1000) for note in listing.notes[:MAX_NOTES]]
    if (more := len(listing.notes) - MAX_NOTES) > 0:
        notes.append(f"{more:,} more notes like these are left out.")
    formats = ", ".join(dict.fromkeys(entry.format for entry in entries))
    return Delivery(root, formats, entries, listing.declared | {"notes": notes})


def _list(root: Path, parts: list[Part], profile: Profile) -> Listing:
    """Several datasets in one delivery are listed as one, each under its folder's name."""
    whole, claims = Listing([]), []
    shared = commonpath([part.folder for part in parts])
    for part in parts:
        prefix = clean(part.folder.removeprefix(shared).lstrip("/")) if len(parts) > 1 else ""
        try:
            if part.error:
                raise InspectionError(part.error)
            listing = reader_for(part.format, root / part.folder, profile).listing(part.files)
        except InspectionError as error:
            listing = Listing([unlisted("all", part.format, str(error))], files=set(part.files))
        if not listing.entries and len(parts) > 1:
            listing.notes.append("It holds no episodes.")
        whole.files |= {part.folder + name for name in listing.files}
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


def _together(claims: list[Json]) -> Json:
    """What several datasets declare. A total or a rate stands only if it speaks for them all."""
    each: Json = {
        key: [claim.get(key) for claim in claims] for key in ("episodes", "frames", "fps")
    }
    robots = dict.fromkeys(filter(None, (claim.get("robot") for claim in claims)))
    return {
        **{key: sum(each[key]) if all(each[key]) else None for key in ("episodes", "frames")},
        "fps": each["fps"][0] if len(set(each["fps"])) == 1 else None,
        "robot": clean(", ".join(robots)),
        "cameras": {name: size for c in claims for name, size in c.get("cameras", {}).items()},
    }


def _numbered(entries: list[Entry]) -> list[Entry]:
    """`a.h5` and `a.hdf5` must not share an id."""
    seen: set[str] = set()
    numbered = []
    for index, entry in enumerate(entries):
        name = f"{entry.id} ({index})" if entry.id in seen else entry.id
        seen.add(name)
        numbered.append(replace(entry, id=name, index=index))
    return numbered
