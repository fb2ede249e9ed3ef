"""Gathers many names of files or streams under a few patterns, such as `frames/*/*.jpg`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from posixpath import splitext

# The digits of a file's type, as in `.mp4` or `.h5`, are kept.
_NUMBER = re.compile(r"(\.[A-Za-z]{1,4}[0-9]$|(?i:\bmp4\b))|[0-9]+")
MAX_EXAMPLES = 8


def without_numbers(name: str) -> str:
    return _NUMBER.sub(lambda match: match[1] or "*", name)


def _folder_and_type(name: str) -> str:
    folder, slash, _ = name.rpartition("/")
    return f"{folder}{slash}*{splitext(name)[1]}" if slash or " " not in name else name


def _top_folder_and_type(name: str) -> str:
    top, slash, _ = name.partition("/")
    return f"{top}/**{splitext(name)[1]}" if slash else name


_COARSER: tuple[Callable[[str], str], ...] = (
    _folder_and_type,
    _top_folder_and_type,
    lambda name: f"**{splitext(name)[1]}",
)


def by_pattern(names: Iterable[str], most: int, *, files: bool = True) -> dict[str, list[str]]:
    """Every name, in at most `most` groups, largest first. A name that is alone is its own key."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in names:
        groups[without_numbers(name)].append(name)
    for coarser in _COARSER if files else ():
        if len(groups) > most:
            finer, groups = groups, defaultdict(list)
            for pattern, members in finer.items():
                groups[coarser(pattern)] += members
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    if len(ranked) > most:
        ranked[most - 1 :] = [("…", [name for _, rest in ranked[most - 1 :] for name in rest])]
    return {key if members[1:] else members[0]: members for key, members in ranked}
