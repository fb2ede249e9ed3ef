"""What each camera looks at, and whether that is the view that its name stands for."""

import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Literal, NamedTuple, TypedDict

import numpy as np

from inspection.checks import DecodedCamera, Measured, stored_as
from inspection.episodes import Array
from inspection.vision import scene
from inspection.vision.snapshots import GRID, shrink

ON_ARM = re.compile(r"wrist|hand|gripper|(?<![a-z])(arm|eef?|tcp)(?![a-z])", re.IGNORECASE)
ON_BODY = re.compile(r"(?<!over)(?<!over_)head|(?<![a-z])ego|chest|torso|fpv", re.IGNORECASE)
# Each episode is held against so many of its rig's, which keeps the work linear.
PEERS = 40
# Of `scene.steadiness`: at least this for a fixed camera, and at most that for one that moves.
FIXED, MOVING = 0.45, 0.15
# In grey levels: a background that varies less shows nothing to compare.
MIN_VARIATION = 3.0


class View(TypedDict):
    """The first two are packed arrays: see `vision.scene`."""

    background: str
    course: str
    steadiness: float
    # The share of the width that is not letterbox bars.
    picture_share: float


class Mixup(NamedTuple):
    kind: Literal["swapped", "copied"]
    other: str


def pack(values: Array) -> str:
    """Values from 0 to 255, as text that takes little room in a stored measurement."""
    return b64encode(np.clip(np.nan_to_num(values), 0, 255).round().astype(np.uint8)).decode()


def unpack(texts: Iterable[str], *shape: int) -> Array:
    packed = np.frombuffer(b"".join(map(b64decode, texts)), np.uint8)
    return packed.reshape(-1, *shape).astype(np.float32)


def measure(decoded: DecodedCamera) -> Mapping[str, object]:
    snapshots = decoded.footage.snapshots
    if snapshots is None or decoded.camera.depth or decoded.camera.placeholder:
        return {}
    background = scene.background(snapshots)
    if background.std() < MIN_VARIATION:
        return {}
    width = snapshots.grey.shape[2]
    view: View = {
        "background": pack(background),
        "course": pack(scene.course(snapshots)),
        "steadiness": round(scene.steadiness(snapshots), 2),
        "picture_share": round(width / (width + 2 * snapshots.bars[1]), 3),
    }
    return view


def named_as_moving(camera: str) -> bool:
    return bool(ON_ARM.search(camera) or ON_BODY.search(camera))


def by_rig(episodes: list[Measured]) -> Iterable[list[int]]:
    """The numbers of each rig's episodes. Unlike a lag, a view is never pooled over rigs."""
    found: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, episode in enumerate(episodes):
        if episode.video:
            found[episode.entry.robot, episode.entry.rig].append(at)
    return found.values()


def by_camera(episodes: list[Measured], rig: list[int]) -> dict[str, dict[int, View]]:
    found: dict[str, dict[int, View]] = defaultdict(dict)
    for at in rig:
        for name, camera in episodes[at].cameras.items():
            if view := stored_as(View, camera):
                found[name][at] = view
    return found


def peers_of(count: int) -> Array:
    return np.linspace(0, count - 1, min(count, PEERS)).round().astype(int)


def outvoted(agree: Array, differ: Array) -> Array:
    """Which episodes differ from most of their peers. In a tie, the earlier ones are right.

    Both arguments are episodes × peers. A peer that shows another scene is in neither.
    """
    agreeing, differing = agree.sum(axis=1), differ.sum(axis=1)
    earlier = differ.argmax(axis=1) < agree.argmax(axis=1)
    return (differing >= 2) & ((differing > agreeing) | ((differing == agreeing) & earlier))


def unit(rows: Array) -> Array:
    rows = rows.reshape(len(rows), -1)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def layouts(views: list[View]) -> Array:
    """One row for each view, such that the product of two rows is their correlation."""
    parts = []
    for start in range(0, len(views), 4096):
        backgrounds = unpack((view["background"] for view in views[start : start + 4096]), *GRID)
        coarse = shrink(backgrounds, (9, 12))
        parts.append(unit(coarse - coarse.mean(axis=(1, 2), keepdims=True)))
    return np.concatenate(parts)


def mixups(episodes: list[Measured]) -> dict[tuple[int, str], Mixup]:
    """By episode's number and camera, the cameras that may show another camera's view."""
    found: dict[tuple[int, str], Mixup] = {}
    for rig in by_rig(episodes):
        cameras = by_camera(episodes, rig)
        if len(cameras) < 2:
            continue
        seen = {name: layouts(list(views.values())) for name, views in cameras.items()}
        for one, other in combinations(cameras, 2):
            both, *rows = np.intersect1d(
                list(cameras[one]), list(cameras[other]), assume_unique=True, return_indices=True
            )
            if not len(both):
                continue
            views = [(cameras[one][at], cameras[other][at]) for at in both.tolist()]
            for at, mixup in _pair(one, other, views, seen[one][rows[0]], seen[other][rows[1]]):
                for name, partner in ((one, other), (other, one)):
                    if mixup == "copied" or (int(both[at]), name) not in found:
                        found[int(both[at]), name] = Mixup(mixup, partner)
    return found


def _pair(
    one: str, other: str, views: list[tuple[View, View]], first: Array, second: Array
) -> Iterator[tuple[int, Literal["swapped", "copied"]]]:
    alike = (first * second).sum(axis=1)
    copied = [at for at in np.flatnonzero(alike > 0.99).tolist() if _is_copy(*views[at])]
    swapped = _shows_view_of(first, second) | _shows_view_of(second, first)
    # Two wrists take turns at the same work, so either may move, and may see what the other saw.
    if named_as_moving(one) and named_as_moving(other):
        swapped &= _shows_view_of(first, second, 0.3) & _shows_view_of(second, first, 0.3)
    else:
        steadiness = np.array([[view["steadiness"] for view in pair] for pair in views])
        swapped |= _moves_like_other(steadiness, named=named_as_moving(other))
        swapped |= _moves_like_other(steadiness[:, ::-1], named=named_as_moving(one))
    yield from ((at, "swapped") for at in np.flatnonzero(swapped & (alike < 0.99)).tolist())
    yield from ((at, "copied") for at in copied)


def _is_copy(one: View, other: View) -> bool:
    """The same background is not enough: the same things must also happen before it."""
    first, second = unpack((one["background"], other["background"]), *GRID)
    if np.corrcoef(first.ravel(), second.ravel())[0, 1] < 0.995:
        return False
    first, second = (
        unpack((one["course"], other["course"]), scene.MOMENTS, *scene.COURSE_GRID) - 128
    )
    return bool(np.abs(first - second).mean() <= 0.3 + 0.15 * np.abs(first).mean())


def _shows_view_of(this: Array, that: Array, margin: float = 0.6) -> Array:
    """In which episodes `this` camera has the view that `that` one has in most, and has lost."""
    peers = peers_of(len(this))
    own, taken = 1 - this @ this[peers].T, 1 - this @ that[peers].T
    kept = 1 - that @ that[peers].T

    def is_nearer(near: Array, far: Array) -> Array:
        return (near < 0.45) & (near < margin * far) & (far - near > 0.1)

    differ = is_nearer(taken, np.minimum(own, kept))
    agree = ((own < 0.6) & (own < taken)) | ((kept < 0.6) & (kept < taken))
    return outvoted(agree, differ)


def _moves_like_other(steadiness: Array, *, named: bool) -> Array:
    """Where the first camera is usually fixed and the second moves, the episodes that are not so.

    This needs no episode to show the same scene as another. Where the second is `named` as one
    that moves, half of the episodes are enough to show what is usual.
    """
    first, second = steadiness.T
    usual, reverse = (first >= FIXED) & (second <= MOVING), (second >= FIXED) & (first <= MOVING)
    return reverse & (usual.sum() >= (len(usual) / 2 if named else max(2, 0.6 * len(usual))))
