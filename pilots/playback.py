"""An episode's cameras and signals, read from the delivery when somebody looks."""

import uuid
from pathlib import Path
from typing import Any

import inspection
from pilots.models import Episode, Reading


def reading_of(episode: Episode) -> Reading | None:
    return getattr(episode, "reading", None)


def cameras(episode: Episode) -> list[str]:
    reading = reading_of(episode)
    listed = (reading.rows or {}).get("cameras", []) if reading else []
    return [camera["name"] for camera in listed if not camera["absent"]]


def signals(episode: Episode) -> dict[str, Any]:
    """Raises `InspectionError`."""
    return inspection.read_signals(episode.batch.root, _entry(episode), _profile(episode), 400)


def video(episode: Episode, number: int) -> Path:
    """An MP4 that browsers play, kept while it is in use. Raises `InspectionError`."""
    target = episode.batch.folder / "previews" / f"{episode.index}-{number}.mp4"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        # Two people may ask at once, and neither may be served half a file.
        partial = target.with_name(uuid.uuid4().hex)
        camera = cameras(episode)[number]
        root = episode.batch.root
        inspection.write_preview(root, _entry(episode), camera, partial, _profile(episode))
        partial.replace(target)
    else:
        target.touch()
    return target


def _entry(episode: Episode) -> inspection.Entry:
    return inspection.Entry.from_json(episode.reading.entry)


def _profile(episode: Episode) -> inspection.Profile:
    return inspection.Profile.from_json(episode.delivery.profile)
