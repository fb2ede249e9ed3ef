"""The vendor's optional sheet of who recorded each episode, where and for what task."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from inspection.episodes import Entry
from inspection.errors import InspectionError
from inspection.files import inside
from inspection.readers import Listing, unlisted
from inspection.readers.naming import PROVENANCE, ROBOTS, provenance, robot_of, success_of

SHEET = re.compile(r"(^|/)(metadata|episodes|clips|manifest|index)\.(csv|tsv|xlsx|ods)$", re.I)
KEYS = (
    "episode_id",
    "episode_index",
    "file",
    "file_name",
    "path",
    "clip",
    "clip_id",
    "video",
    "id",
)
LABELS = (
    *("scene", "time", "date", "success", "label"),
    *("licence", "license", "licence_status", "consent", "consent_status"),
    *("calibration", "calibration_id", "taxonomy", "taxonomy_version"),
)


def apply_sheet(root: Path, files: list[str], listing: Listing) -> list[Entry]:
    """The entries, with what the sheet adds. A sheet that cannot be used becomes a note."""
    names = sorted(filter(SHEET.search, files), key=lambda name: name.count("/"))
    if not names:
        return listing.entries
    import sheets

    columns = [
        sheets.Column("episode", aliases=KEYS, unique=True),
        *(
            sheets.Column(name, aliases=also[1:], optional=True)
            for name, also in PROVENANCE.items()
        ),
        *(sheets.Column(name, optional=True) for name in LABELS),
        sheets.Column(ROBOTS[0], aliases=ROBOTS[1:], optional=True),
    ]
    try:
        table = sheets.read(inside(root, names[0]), columns)
    except (sheets.SheetError, InspectionError) as error:
        listing.notes.append(f"{names[0]} was not used: {str(error).rstrip('.')}.")
        return listing.entries
    listing.files.add(names[0])
    entries, views = list(listing.entries), _places_of_views(listing.entries)
    previews = {key for name in listing.set_aside for key in spellings(name)[:4]}
    places: dict[str, list[int]] = {}
    for at, entry in enumerate(entries):
        for key in dict.fromkeys(spellings(entry.id)):
            places.setdefault(key, []).append(at)
    strays: list[Entry] = []
    for row in table.rows:
        said: dict[str, Any] = dict(row.values)
        name = said.pop("episode")
        found = next(
            (places[key] for key in spellings(name) if len(places.get(key, ())) == 1), None
        )
        found = next(
            (views[key] for key in spellings(name)[:2] if len(views.get(key, ())) == 1), found
        )
        if spellings(name)[0] in previews and (not found or "/" in name):
            continue
        fields = provenance(said)
        if found:
            entry = entries[found[0]]
            # The sheet can add a mark of failure, but not take the recording's away.
            if entry.success is not False and (success := success_of(said)) is not None:
                fields["success"] = success
            fields["robot"] = robot_of(said) or entry.robot
            entries[found[0]] = replace(
                entry, **fields | {"labels": entry.labels | fields["labels"]}
            )
        elif entries[0].format == "video" and not any(key in places for key in spellings(name)):
            lost = unlisted(name, "video", f"{names[0]} lists {name}, which is missing", **fields)
            strays.append(replace(lost, index=len(entries) + len(strays)))
        else:
            listing.notes.append(
                f"Row {row.number} of {names[0]} matches no single episode: {name}."
            )
    if strays and len(strays) == len(table.rows):
        listing.notes.append(f"{names[0]} was not used: it names none of the clips.")
        return entries
    return entries + strays


def _places_of_views(entries: list[Entry]) -> dict[str, list[int]]:
    """A row may name one view of a take, by its whole path or by the end of it."""
    places: dict[str, list[int]] = {}
    for at, entry in enumerate(entries):
        source: Any = entry.source
        for _, file in source.get("views", []):
            parts = file.split("/")
            ends = (key for n in range(len(parts)) for key in spellings("/".join(parts[n:]))[:2])
            for key in {key for key in ends if not key.isdigit()}:
                places.setdefault(key, []).append(at)
    return places


def spellings(name: str) -> list[str]:
    """Ways to write an episode's name, from the most exact to the least."""
    path = PurePosixPath(name.replace("\\", "/").casefold())
    number = re.fullmatch(r"(?:episode|ep|demo)?[_ -]?0*([0-9]+)", path.stem)
    return [
        str(path),
        str(path.parent / path.stem),
        path.name,
        path.stem,
        *(number.groups() if number else ()),
    ]
