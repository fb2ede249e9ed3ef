"""Finds cameras whose video lies in a LeRobot dataset that does not declare them."""

import re
from collections import defaultdict
from typing import cast

from inspection.episodes import Uninspected
from inspection.files import VIDEO_SUFFIXES
from inspection.readers import Listing
from inspection.readers.sources import LeRobotSource
from inspection.readers.stream_roles import role_of

# Version 2 has a file for each episode, and version 3 a file for many.
VIDEO = re.compile(
    r"videos/(?:chunk-[0-9]+/)?(?P<camera>[^/]+)/"
    r"(?:episode_(?P<episode>[0-9]{1,9})|chunk-[0-9]+/file-[0-9]+)\.\w+"
)
MAX_CAMERAS = 16


def mark_stray_cameras(listing: Listing, files: list[str]) -> None:
    known = {match["camera"] for name in listing.files if (match := VIDEO.fullmatch(name))}
    known |= listing.declared.get("cameras", {}).keys()
    strays: dict[int | None, set[str]] = defaultdict(set)
    for name in files:
        match = VIDEO.fullmatch(name) if name.endswith(VIDEO_SUFFIXES) else None
        if match and match["camera"] not in known and not _is_preview(match["camera"]):
            strays[int(match["episode"]) if match["episode"] else None].add(match["camera"])
    for entry in listing.entries if strays else ():
        own = strays[None] | strays[cast(LeRobotSource, entry.source).get("episode")]
        if own:
            why = "the metadata does not declare it"
            entry.source["skipped"] = [
                Uninspected(name, "depth" if role_of(name) == "depth" else "camera", why)
                for name in sorted(own)[:MAX_CAMERAS]
            ]


def _is_preview(camera: str) -> bool:
    # Its patterns are slow to compile, and few datasets have a stray camera.
    from inspection.readers.clip_names import DERIVED, tokens

    return not DERIVED.isdisjoint(tokens(camera))
