"""Tells from its path which HDF5 or Zarr episode a loose file belongs to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from posixpath import dirname, splitext
from typing import TypeAlias, cast

from inspection.episodes import Entry
from inspection.readers.sources import Hdf5Source, ZarrSource

Key: TypeAlias = tuple[str, ...]
FORMATS = ("hdf5", "zarr")
WORD = re.compile(r"[^\W\d_]+|[0-9]+")
MAX_WORDS = 24


def place(entry: Entry) -> str:
    """The path of the episode's file within the delivery."""
    return entry.source.get("folder", "") + entry.source.get("file", "")


def _key(name: str) -> Key:
    """The same for `Episode_007` and `episode7`."""
    return tuple(word.lstrip("0") or "0" for word in WORD.findall(name.lower()))


def _folders(path: str) -> Iterator[str]:
    """Those that hold it, from the nearest to the delivery's own."""
    while path:
        path = dirname(path)
        yield path


class Owners:
    """A file belongs to the only episode in its folder, or to the one whose name it carries."""

    def __init__(self, entries: list[Entry]) -> None:
        held = Counter(folder for e in entries for folder in _folders(place(e) or "."))
        # Episodes by their place in `entries`.
        self.alone: dict[str, int] = {}
        self.by_key: dict[Key, set[int]] = defaultdict(set)
        self.by_folder: dict[str, set[int]] = defaultdict(set)
        self.keys: dict[int, list[Key]] = {}
        for at, entry in enumerate(entries):
            folder, _, name = place(entry).rpartition("/")
            for part in filter(None, folder.split("/")):
                self.by_folder[part].add(at)
            if entry.format not in FORMATS:
                continue
            stem = _key(splitext(name)[0])
            keys = [stem]
            if (number := cast(ZarrSource, entry.source).get("episode")) is not None:
                keys = [(str(number),), ("episode", str(number))]
            elif group := cast(Hdf5Source, entry.source).get("group"):
                leaf = _key(group.rpartition("/")[2])
                keys = [leaf, stem + leaf]
                self.by_folder[splitext(name)[0]].add(at)
            if held[folder] == 1:
                self.alone[folder] = at
                keys += [_key(folder.rpartition("/")[2])] * bool(re.search("[0-9][^/]*$", folder))
            self.keys[at] = keys
            for key in filter(None, keys):
                self.by_key[key].add(at)

    def find(self, path: str) -> tuple[int, list[str]] | None:
        """The episode, and the parts of the path that do not name it. The last is the stem."""
        parts = splitext(path)[0].split("/")
        own = next((folder for folder in _folders(path) if folder in self.alone), None)
        found = None
        # Nearest the file first, but a whole folder's name says more than a part of the stem.
        for depth in (*reversed(range(len(parts) - 1)), len(parts) - 1):
            if found:
                break
            for key, rest in _names_in(parts[depth], whole=depth < len(parts) - 1):
                if found is None and (at := self._only(key, parts[:-1])) is not None:
                    found = at, [*parts[:depth], rest, *parts[depth + 1 :]]
        if own is not None and (found is None or found[0] != self.alone[own]):
            found = self.alone[own], parts[len(own.split("/")) if own else 0 :]
            stem = self.keys[found[0]][0]
            if any(_numbers_another(stem, _key(part)) for part in found[1]):
                return None
        return found and (found[0], [self._without_names(found[0], part) for part in found[1]])

    def _without_names(self, at: int, part: str) -> str:
        """A bare number stays, since it may be the camera's as well."""
        names = [key for key in self.keys[at] if not "".join(key).isdigit()]
        return next((rest for key, rest in _names_in(part, whole=False) if key in names), part)

    def _only(self, key: Key, folders: list[str]) -> int | None:
        """A folder that holds recordings, but not this episode's, rules the episode out."""
        if key not in self.by_key:
            return None
        sets = [self.by_key[key], *(self.by_folder[f] for f in folders if f in self.by_folder)]
        fitting = set.intersection(*sorted(sets, key=len))
        return fitting.pop() if len(fitting) == 1 else None


def named_after(recording: str, others: list[str], name: str) -> bool:
    """Whether `name` carries the name of `recording`, and none longer among the `others`."""
    own = _key(splitext(recording)[0])
    known = {own, *(_key(splitext(other)[0]) for other in others)}
    return next((key for key, _ in _names_in(name, whole=False) if key in known), None) == own


def _names_in(name: str, *, whole: bool) -> Iterator[tuple[Key, str]]:
    """Each run of words that could name an episode, longest first, and what is left without it."""
    key = _key(name)
    yield key, ""
    words = list(WORD.finditer(name))
    if whole or len(words) != len(key) or len(words) > MAX_WORDS:
        return
    for size in range(len(words) - 1, 0, -1):
        for first in range(len(words) - size + 1):
            # A bare number names an episode only at the start: in cam_0 it is the camera's.
            if size > 1 or not first:
                rest = name[: words[first].start()], name[words[first + size - 1].end() :]
                left = "_".join(filter(None, (part.strip("_-. ") for part in rest)))
                yield key[first : first + size], left


def _numbers_another(stem: Key, name: Key) -> bool:
    """Whether a name says `episode_2` where the recording's says `episode_1`."""
    if len(stem) < 2 or not stem[-1].isdigit():
        return False
    pairs = pairwise(name)
    return any(word == stem[-2] and next_.isdigit() and next_ != stem[-1] for word, next_ in pairs)
