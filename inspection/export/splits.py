"""Holds out whole sites, operators or tasks, so that no copy lies on both sides."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from inspection.errors import InspectionError
from inspection.export.plan import HELD_OUT, TRAIN, HoldOut, Item
from sheets.words import count, some


def hold_out(items: Sequence[Item], wanted: HoldOut, notes: list[str]) -> list[str]:
    """Mark the items, and return the names that are held out."""
    kept = [item for item in items if not item.left_out]
    seconds: dict[str, float] = defaultdict(float)
    spelled: dict[str, str] = {}
    for item in kept:
        name = getattr(item.entry, wanted.by)
        seconds[folded(name)] += item.seconds
        spelled.setdefault(folded(name), name)
    seconds.pop("", None)
    if len(seconds) < 2:
        found = f"only {spelled[next(iter(seconds))]}" if seconds else "none"
        raise InspectionError(
            f"Holding out by {wanted.by} needs at least two {wanted.by}s, and the episodes "
            f"name {found}."
        )
    if unknown := [name for name in wanted.names if folded(name) not in seconds]:
        known = some(sorted(spelled[name] for name in seconds), 10)
        raise InspectionError(f"No episode has the {wanted.by} {some(unknown)}. There are {known}.")
    names = set(map(folded, wanted.names)) or _by_share(seconds, wanted.share)
    if len(names) == len(seconds):
        raise InspectionError(f"That would hold out every {wanted.by}. Leave one to train on.")
    for item in kept:
        item.split = HELD_OUT if folded(getattr(item.entry, wanted.by)) in names else TRAIN
    if unnamed := sum(not folded(getattr(item.entry, wanted.by)) for item in kept):
        notes.append(
            f"The {wanted.by} of {count(unnamed, 'training episode')} is unknown, and may be one "
            "that is held out."
        )
    _leave_out_copies(items)
    if not any(item.split == HELD_OUT and not item.left_out for item in kept):
        raise InspectionError("Every held-out episode may be a copy of a training episode.")
    return sorted(spelled[name] for name in names)


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _by_share(seconds: dict[str, float], share: float) -> set[str]:
    """In the order of their hashes, so that a larger set tends to hold out the same names."""
    target, held, names = share * sum(seconds.values()), 0.0, set[str]()
    order = sorted(seconds, key=lambda name: hashlib.sha256(name.encode()).digest())
    for name in order:
        is_nearer = abs(held + seconds[name] - target) < abs(held - target)
        if is_nearer and len(names) < len(order) - 1:
            held += seconds[name]
            names.add(name)
    return names or {min(order, key=seconds.__getitem__)}


def _leave_out_copies(items: Sequence[Item]) -> None:
    """Two copies of a third episode are alike too, also where that one is not in the dataset."""
    parents: dict[str, str] = {}

    def family(key: str) -> str:
        while key in parents:
            key = parents[key]
        return key

    for item in items:
        if item.like and (own := family(item.key)) != (other := family(item.like)):
            parents[own] = other
    kept = [item for item in items if not item.left_out]
    trained = {family(item.key): item for item in kept if item.split == TRAIN}
    for item in kept:
        if item.split == HELD_OUT and (like := trained.get(family(item.key))):
            item.left_out = (
                f"it would be held out, and looks like a copy of episode {like.entry.id} of "
                f"{like.origin.name}, which is trained on"
            )
