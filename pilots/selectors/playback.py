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
from pilots.models import Batch, CheckedEpisode, DatasetCheck, Episode, Reading

Playable = Episode | CheckedEpisode


def reading_of(episode: Episode) -> Reading | None:
    return getattr(episode, "reading", None)


def cameras(episode: Playable) -> list[str]:
    if isinstance(episode, CheckedEpisode):
        return episode.cameras
    reading = reading_of(episode)
    listed = (reading.rows or {}).get("cameras", []) if reading else []
    return [camera["name"] for camera in listed if not camera["absent"]]


def signals(episode: Playable) -> dict[str, Any]:
    """Raises `InspectionError`."""

    def write(target: Path) -> None:
        root = holder_of(episode).root
        found = inspection.read_signals(root, entry_of(episode), profile_of(episode), 400)
        target.write_text(json.dumps(found))

    return json.loads(_kept(episode, "signals.json", write).read_bytes())


def video(episode: Playable, number: int) -> Path:
    """An MP4 that browsers play. Raises `InspectionError`."""

    def write(target: Path) -> None:
        root, camera = holder_of(episode).root, cameras(episode)[number]
        inspection.write_preview(root, entry_of(episode), camera, target, profile_of(episode))

    return _kept(episode, f"{number}.mp4", write)


def _kept(episode: Playable, name: str, write: Callable[[Path], None]) -> Path:
    """Made on first use, and again for another profile. Its date tells pruning of its last use."""
    batch, target = holder_of(episode), path_of(episode, "previews", name)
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


def path_of(episode: Playable, folder: str, name: str) -> Path:
    """Where something made from the episode is kept. Another profile gives another path."""
    read_as = canonical.hash_text(json.dumps(_read_as(episode), sort_keys=True))[:8]
    return holder_of(episode).folder / folder / f"{episode.index}-{read_as}-{name}"


def holder_of(episode: Playable) -> Batch | DatasetCheck:
    return episode.batch if isinstance(episode, Episode) else episode.dataset


def entry_of(episode: Playable) -> inspection.Entry:
    entry = episode.reading.entry if isinstance(episode, Episode) else episode.entry
    return inspection.Entry.from_json(entry)


def _read_as(episode: Playable) -> dict[str, Any]:
    return episode.delivery.profile if isinstance(episode, Episode) else episode.dataset.profile


def profile_of(episode: Playable) -> inspection.Profile:
    return inspection.Profile.from_json(_read_as(episode))
