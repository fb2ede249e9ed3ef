"""Finds the recording in a folder, tells its format and lists its episodes."""

from dataclasses import dataclass, replace
from pathlib import Path

from inspection.episodes import Entry, Json
from inspection.errors import InspectionError, cause
from inspection.files import walk
from inspection.profile import Profile
from inspection.readers import reader_for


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
    profile = profile or Profile()
    path = Path(path)
    if not path.exists():
        raise InspectionError(f"{path} does not exist.")
    root = path.resolve()
    files = list(walk(root))
    markers = [name for name in files if f"/{name}".endswith("/meta/info.json")]
    if not markers:
        raise InspectionError("No recording was found.")
    prefix = markers[0].removesuffix("meta/info.json")
    root /= prefix
    try:
        reader = reader_for("lerobot", root, profile)
        listing = reader.listing([name.removeprefix(prefix) for name in files])
    except InspectionError as error:
        raise InspectionError(f"The delivery cannot be opened: {cause(error)}.") from error
    entries = listing.entries
    if not entries:
        raise InspectionError(" ".join(["The delivery holds no episodes.", *listing.notes[:3]]))
    if fingerprints:
        from inspection.measuring import measure_rows

        entries = [
            replace(
                entry, frames=rows["frames"], hours=rows["hours"], fingerprint=rows["fingerprint"]
            )
            for entry, rows in zip(entries, measure_rows(root, entries, profile), strict=True)
        ]
    return Delivery(root, entries[0].format, entries, listing.declared | {"notes": listing.notes})
