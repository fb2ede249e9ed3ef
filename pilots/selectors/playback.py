"""An episode's cameras and signals, read from the delivery when somebody looks."""

import json
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import inspection
from core import canonical
from pilots.models import Episode, Reading


def reading_of(episode: Episode) -> Reading | None:
    return getattr(episode, "reading", None)


def cameras(episode: Episode) -> list[str]:
    reading = reading_of(episode)
    listed = (reading.rows or {}).get("cameras", []) if reading else []
    return [camera["name"] for camera in listed if not camera["absent"]]


def signals(episode: Episode) -> dict[str, Any]:
    """Raises `InspectionError`."""

    def write(target: Path) -> None:
        found = inspection.read_signals(episode.batch.root, _entry(episode), _profile(episode), 400)
        target.write_text(json.dumps(found))

    return json.loads(_kept(episode, "signals.json", write).read_bytes())


def video(episode: Episode, number: int) -> Path:
    """An MP4 that browsers play. Raises `InspectionError`."""

    def write(target: Path) -> None:
        root, camera = episode.batch.root, cameras(episode)[number]
        inspection.write_preview(root, _entry(episode), camera, target, _profile(episode))

    return _kept(episode, f"{number}.mp4", write)


def _kept(episode: Episode, name: str, write: Callable[[Path], None]) -> Path:
    """Made on first use, and again for another profile. Its date tells pruning of its last use."""
    batch = episode.batch
    read_as = canonical.hash_text(json.dumps(episode.delivery.profile, sort_keys=True))[:8]
    target = batch.folder / "previews" / f"{episode.index}-{read_as}-{name}"
    with suppress(FileNotFoundError):
        os.utime(target)
        return target
    if not batch.root.exists():
        message = f"The recordings of {str(batch).lower()} are not on this server."
        raise inspection.InspectionError(message)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Two people may ask at once, and neither may be served half a file.
    partial = target.with_name(uuid.uuid4().hex)
    write(partial)
    return partial.replace(target)


def _entry(episode: Episode) -> inspection.Entry:
    return inspection.Entry.from_json(episode.reading.entry)


def _profile(episode: Episode) -> inspection.Profile:
    return inspection.Profile.from_json(episode.delivery.profile)
