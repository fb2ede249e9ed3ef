"""An episode's thumbnail, made in the reading subprocess when it is first asked for, and kept."""

import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from inspection import InspectionError
from inspection.steps.thumbnails import read_thumbnails
from pilots.models import Episode
from pilots.selectors import playback
from pilots.selectors.playback import Playable

#: Starting the subprocess costs more than a picture does, so it goes on to others for this long.
AHEAD_S = 1.5
MOST_AHEAD = 60
#: An empty file stands for a picture that could not be made. The cause may pass.
RETRY_AFTER_S = 3600
#: However many people look, a web process runs one subprocess for thumbnails.
_making = threading.Lock()


def is_made(episode: Playable) -> bool:
    return bool(_size(episode))


def jpeg(episode: Playable, following: Sequence[int] = ()) -> bytes:
    """`following` holds the `index` of others in its batch that are wanted next.

    Raises `InspectionError`.
    """
    if _size(episode) is None and playback.cameras(episode):
        with _making:
            if _size(episode) is None:
                _make([episode, *_missing(episode, following)])
    if not is_made(episode):
        raise InspectionError(f"{episode} has no picture that can be shown.")
    return _path(episode).read_bytes()


def _missing(episode: Playable, indexes: Sequence[int]) -> list[Playable]:
    wanted = [index for index in indexes[:MOST_AHEAD] if index != episode.index]
    found: list[Playable]
    if isinstance(episode, Episode):
        rows = episode.delivery.episodes.filter(batch=episode.batch, index__in=wanted)
        rows = rows.exclude(reading=None).select_related("batch", "reading")
        found = list(rows.defer("reading__rows", "reading__video", "reading__findings"))
    else:
        found = list(episode.dataset.episodes.filter(index__in=wanted))
    return [each for each in found if _size(each) is None]


def _make(episodes: Sequence[Playable]) -> None:
    holder = playback.holder_of(episodes[0])
    if not holder.root.exists():
        raise InspectionError(f"The recordings of {str(holder).lower()} are not on this server.")
    entries, profile = map(playback.entry_of, episodes), playback.profile_of(episodes[0])
    # Before the decoding, so that a folder that is deleted meanwhile stays deleted.
    _path(episodes[0]).parent.mkdir(parents=True, exist_ok=True)
    deadline = None
    pictures = read_thumbnails(holder.root, entries, profile)
    with closing(pictures), suppress(FileNotFoundError):
        for episode, picture in zip(episodes, pictures, strict=True):
            target = _path(episode)
            # Another web process may be reading it.
            partial = target.with_name(uuid.uuid4().hex)
            partial.write_bytes(picture or b"")
            partial.replace(target)
            deadline = deadline or time.monotonic() + AHEAD_S
            if time.monotonic() > deadline:
                return


def _size(episode: Playable) -> int | None:
    """None where it has yet to be tried."""
    try:
        found = _path(episode).stat()
    except FileNotFoundError:
        return None
    is_due = not found.st_size and found.st_mtime < time.time() - RETRY_AFTER_S
    return None if is_due else found.st_size


def _path(episode: Playable) -> Path:
    return playback.path_of(episode, "thumbnails", "thumbnail.jpg")
