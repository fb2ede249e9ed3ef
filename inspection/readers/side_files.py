"""Tells which take each file beside the clips belongs to, by the words and numbers of its path."""

import re
from collections import Counter, defaultdict
from posixpath import basename, dirname

from inspection.readers import clip_names as names
from inspection.readers.clip_grouping import Take
from inspection.readers.clip_names import split_view, stem, tokens

_TAKE_WORD = re.compile(names.TAKE)


class Owners:
    """`take_3.mp4` owns `take_3.json`, `imu/take_3_imu.csv` and `take_3/joints.npy`."""

    def __init__(self, takes: list[Take]) -> None:
        paths = [
            split_view(take.name if len(take.views) > 1 else stem(take.name))[0] for take in takes
        ]
        words = [tokens(path) for path in paths]
        counts = Counter(word for each in words for word in set(each))
        self.words = set(counts)
        # What every take's name holds tells none from another.
        self._telling = {w for w, n in counts.items() if n < len(takes) or (w.isdigit() and n > 1)}
        self._telling -= names.NEUTRAL
        self._is_alone = len(takes) == 1
        self._by_key: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at, path in enumerate(paths):
            self._by_key[self._key(path)].append(at)
        self._by_stem = {stem(c.name): at for at, t in enumerate(takes) for c in t.views.values()}
        self._by_folder: dict[str, set[int]] = defaultdict(set)
        for name, at in self._by_stem.items():
            self._by_folder[dirname(name)].add(at)

    def _key(self, path: str) -> tuple[str, ...]:
        # The number in `labels_v2` counts no take.
        path = re.sub(r"([^\W\d_]+)[0-9]+", self._if_counting, path)
        return tuple(word for word in tokens(path) if word in self._telling)

    def _if_counting(self, match: re.Match[str]) -> str:
        word = match[1].casefold()
        return match[0] if word in self.words or _TAKE_WORD.fullmatch(word) else word

    def owner(self, path: str) -> int | None:
        """The place of the take. `path` has no suffix."""
        if self._is_alone:
            return 0
        if path in self._by_stem:
            return self._by_stem[path]
        neighbours = self._by_folder.get(dirname(path), set())
        path = split_view(path)[0]
        for part in (path, dirname(path), basename(path)):
            if (key := self._key(part)) and len(found := self._by_key.get(key, [])) == 1:
                return found[0]
        # A name with a number may be that of a take whose clip is lost.
        is_plain = not re.search("[0-9]", basename(path))
        return min(neighbours) if len(neighbours) == 1 and dirname(path) and is_plain else None
