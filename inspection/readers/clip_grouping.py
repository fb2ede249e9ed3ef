"""Sorts clips into takes and previews, from their paths and lengths."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from posixpath import basename, dirname

from inspection.errors import InspectionError
from inspection.readers import clip_names as names
from inspection.readers.clip_names import split_view, stem, tidy, tokens

ONLY_VIEW = "video"
MAX_VIEWS = 16
# Of the takes that have the same views, this share must agree in length.
AGREEING_SHARE = 0.6


@dataclass(frozen=True)
class Clip:
    """`seconds` is None if the file cannot be read."""

    name: str
    seconds: float | None
    pixels: int = 0


@dataclass(frozen=True)
class Take:
    name: str
    views: dict[str, Clip]


# From a path without its suffix: the take, the view, and whether the words alone show it to be one.
Split = Callable[[str], tuple[str, str, bool] | None]


def about_equal(first: float, second: float, *, closely: bool = False) -> bool:
    """Cameras that are started one after another differ by a moment."""
    longer = max(first, second)
    slack = max(0.15, 0.005 * longer) if closely else max(min(1, 0.15 * longer), 0.05 * longer)
    return abs(first - second) <= slack


def find_previews(clips: list[Clip], patterns: list[str] | None) -> set[str]:
    """The clips that show another again. `patterns` replace the guess."""
    if patterns is not None:
        wanted = [f"*/{pattern}" for pattern in patterns]
        return {c.name for c in clips if any(fnmatchcase(f"/{c.name}", p) for p in wanted)}
    found = {clip.name for clip in clips if _called_preview(clip.name)}
    if len(found) == len(clips):
        found = set()
    alike: dict[tuple[str, ...], list[Clip]] = defaultdict(list)
    for clip in sorted(clips, key=lambda clip: (_is_derived(clip), -clip.pixels)):
        if clip.name in found or clip.seconds is None:
            continue
        words = names.plain_words(stem(clip.name))
        if any(_repeats(clip, original) for original in alike[words][:MAX_VIEWS]):
            found.add(clip.name)
        else:
            alike[words].append(clip)
            # A mosaic of all the views is named after the take.
            alike[names.plain_words(split_view(stem(clip.name))[0])].append(clip)
    return found


def _called_preview(name: str) -> bool:
    *folders, file = ({*tokens(part)} - names.NEUTRAL for part in stem(name).split("/"))
    words = [word for word in tokens(basename(stem(name))) if not word.isdigit()]
    return any(each and each <= names.PREVIEW for each in (*folders, file)) or (
        bool(words[1:]) and words[-1] in names.PREVIEW
    )


def _is_derived(clip: Clip) -> bool:
    return not names.DERIVED.isdisjoint(tokens(clip.name))


def _repeats(clip: Clip, original: Clip) -> bool:
    if not about_equal(clip.seconds or 0, original.seconds or 0):
        return False
    own = {*tokens(stem(clip.name))}
    added = own - {*tokens(stem(original.name))}
    is_smaller = clip.pixels < original.pixels and bool(own & names.SMALLER)
    is_original = not _is_derived(original)
    drawn_on = is_original and bool(added & names.DERIVED)
    return is_smaller or drawn_on or stem(clip.name) == stem(original.name)


def find_takes(clips: list[Clip], grouping: str, take_folders: Collection[str] = ()) -> list[Take]:
    """`grouping` is the profile's. `take_folders` have joint readings of their own."""
    if grouping == "auto":
        takes = _guessed(clips, take_folders)
    elif grouping == "separate":
        takes = []
    else:
        named: dict[str, Split] = {"folder": _by_folder, "name": _by_name}
        takes = list(_candidates(clips, named.get(grouping) or _by_pattern(grouping)))
        if not takes:
            raise InspectionError(f"no clip's name fits the pattern {grouping}")
        takes = [take for take in takes if len(take.views) > 1]
    grouped = {clip.name for take in takes for clip in take.views.values()}
    return takes + [Take(c.name, {ONLY_VIEW: c}) for c in clips if c.name not in grouped]


def _by_folder(path: str, take_folders: Collection[str] = ()) -> tuple[str, str, bool]:
    folder = dirname(path)
    own = basename(folder)
    numbered = own.isdigit() and len(basename(path)) == 1
    return folder, basename(path), (
        numbered or folder in take_folders or bool(names.COUNTED_TAKE.search(own))
    )  # fmt: skip


def _by_name(path: str) -> tuple[str, str, bool]:
    return basename(path), dirname(path), False


def _by_pattern(pattern: str) -> Split:
    """Such as `{view}/{episode}.mp4`. The folders above it are part of the episode's name."""
    parts = re.split(r"(\{episode\}|\{view\})", re.sub(r"\.\w{2,4}$", "", pattern))
    fields = {"{episode}": "(?P<episode>[^/]+)", "{view}": "(?P<view>[^/]+?)"}
    body = "".join(fields.get(part) or re.escape(part) for part in parts)
    compiled = re.compile(f"(?P<above>(?:.*/)?){body}")

    def split(path: str) -> tuple[str, str, bool] | None:
        match = compiled.fullmatch(path)
        return match and (match["above"] + match["episode"], match["view"], True)

    return split


def _without_folder(depth: int, path: str) -> tuple[str, str, bool] | None:
    parts = path.split("/")
    if depth + 1 >= len(parts):
        return None
    view = parts.pop(-2 - depth)
    return "/".join(parts), view, False


def _without_word(place: int, path: str) -> tuple[str, str, bool] | None:
    """Takes the first or the last word of the file's name for the view."""
    folder, slash, file = path.rpartition("/")
    words = list(re.finditer(r"[^\s._-]+", file))
    if len(words) < 2:
        return None
    word = words[place]
    if any(m.start() < word.end() and word.start() < m.end() for m in names.COUNTED.finditer(file)):
        return None
    rest = folder + slash + file[: word.start()] + file[word.end() :]
    return tidy(rest), word[0], False


def _candidates(clips: list[Clip], split: Split) -> Iterator[Take]:
    takes: dict[tuple[str, ...], Take] = {}
    for clip in clips:
        if found := split(stem(clip.name)):
            name, view, _ = found
            parts = name.casefold().split("/")
            key = tuple(part for part in parts if part and part not in names.NEUTRAL)
            take = takes.setdefault(key, Take(name, {}))
            view = view or ONLY_VIEW
            take.views[view if view not in take.views else clip.name] = clip
    return iter(takes.values())


def _guessed(clips: list[Clip], take_folders: Collection[str]) -> list[Take]:
    """Of several readings of a clip's path, the one that gives it the most views holds."""
    splits: list[Split] = [
        split_view,
        partial(_by_folder, take_folders=take_folders),
        *(partial(_without_folder, depth) for depth in range(3)),
        *(partial(_without_word, place) for place in (-1, 0)),
    ]
    believed = [take for split in splits for take in _believed(clips, split)]
    takes, taken = [], set[str]()
    for take in sorted(believed, key=lambda take: -len(take.views)):
        if taken.isdisjoint(own := [clip.name for clip in take.views.values()]):
            takes.append(take)
            taken.update(own)
    return takes


def _believed(clips: list[Clip], split: Split) -> Iterator[Take]:
    """Takes with the same views stand or fall together, so one short view is still a view."""
    families: dict[frozenset[str], list[Take]] = defaultdict(list)
    for take in _candidates(clips, split):
        if 1 < len(take.views) <= MAX_VIEWS and not _counts_takes(take):
            families[frozenset(take.views)].append(take)
    known: set[str] = set()
    for views, takes in sorted(families.items(), key=lambda family: -len(family[0])):
        sure = [
            take
            for take in takes
            if any((found := split(stem(c.name))) and found[2] for c in take.views.values())
        ]
        if views <= known or _lengths_tell(takes):
            sure = takes
        elif len(_agreeing(sure)) < max(AGREEING_SHARE * len(sure), 1):
            sure = _agreeing(sure)
        if len(sure) > 1:
            known |= views
        yield from sure


def _counts_takes(take: Take) -> bool:
    """`take_1` and `take_2` are never two views, however equal their lengths."""
    counts = {tuple(names.COUNTED.findall(view)) for view in take.views}
    return len(counts - {()}) > 1


def _lengths(take: Take) -> list[float]:
    return [clip.seconds for clip in take.views.values() if clip.seconds is not None]


def _agreeing(takes: list[Take], *, closely: bool = False) -> list[Take]:
    return [
        take
        for take in takes
        if (lengths := _lengths(take)) and about_equal(min(lengths), max(lengths), closely=closely)
    ]


def _lengths_tell(takes: list[Take]) -> bool:
    """Whether lengths agree within takes and differ between them, as no timer would make them."""
    agreeing = _agreeing(takes, closely=True)
    lengths = [_lengths(take)[0] for take in agreeing if len(_lengths(take)) > 1]
    return (
        len(lengths) >= max(AGREEING_SHARE * len(takes), 2)
        and not about_equal(min(lengths), max(lengths))
    )  # fmt: skip
