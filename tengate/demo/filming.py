"""Colour pictures of an attempt, from a fixed camera and from one on the wrist."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from inspection.episodes import Array
from tengate.demo.motion import BLOCK, SHOULDER_HEIGHT, Attempt, arm_points

Colour = tuple[int, ...]
WIDTH, HEIGHT = 320, 240
#: Pictures are drawn this many times larger and then reduced, which smooths their edges.
OVERSAMPLING = 2
CAMERAS = ("front", "wrist")
#: In the order of `instructions.BLOCK_TASKS`.
BLOCKS = ((226, 74, 62), (246, 196, 58), (84, 190, 104))
MATS = ((52, 98, 104), (66, 78, 112), (92, 92, 98))
WALL, WOOD, TOTE = (196, 204, 212), (206, 170, 124), (58, 132, 222)
SHELL, METAL, JOINT, ACCENT = (238, 240, 243), (128, 136, 148), (44, 48, 56), (244, 132, 44)
UP = np.array([0.0, 0.0, 1.0])
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
#: Each face's corners, anticlockwise from outside, and the light that it gets. The top is last.
FACES = (
    ((0, 2, 6, 4), 0.55),
    ((0, 1, 3, 2), 0.68),
    ((4, 6, 7, 5), 0.86),
    ((0, 4, 5, 1), 0.74),
    ((2, 3, 7, 6), 0.64),
    ((1, 5, 7, 3), 1.0),
)


class Shape(NamedTuple):
    """A polygon, or with a radius a rod between two points. `points` is frames × points × 3."""

    points: Array
    colour: Colour
    radius: float = 0


class Lens(NamedTuple):
    """`axes` is frames × (right, down, forward) × 3, and `focus` is in picture heights."""

    position: Array
    axes: Array
    focus: float


class Film:
    """One camera's pictures at `times`. Each is drawn when it is read, to save memory."""

    def __init__(self, attempt: Attempt, camera: str, times: Array, mat: Colour) -> None:
        self._attempt, self._camera, self._mat = attempt, camera, mat
        self._times = np.clip(times, 0, attempt.seconds)

    def __len__(self) -> int:
        return len(self._times)

    def __getitem__(self, frame: int) -> Array:
        one = Film(self._attempt, self._camera, self._times[[frame]], self._mat)
        return next(iter(one))

    def __iter__(self) -> Iterator[Array]:
        room, things = _room(self._mat), self._things()
        backdrop = Image.new("RGB", (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING), WALL)
        if self._camera == "front":
            _paint(backdrop, [_project(shape, self._lens, 1) for shape in room], 0)
            room = []
        shapes = [_project(shape, self._lens, len(self)) for shape in (*room, *things)]
        for frame, time in enumerate(self._times):
            if frame == 0 or time != self._times[frame - 1]:
                canvas = backdrop.copy()
                _paint(canvas, shapes, frame)
                picture = np.asarray(canvas.reduce(OVERSAMPLING))
            yield picture

    @cached_property
    def _lens(self) -> Lens:
        if self._camera == "front":
            position = np.array([0.92, -0.2, 0.56])
            forward = np.array([0.16, 0.0, 0.135]) - position
            right = np.cross(forward, UP)
            axes = np.array([right, np.cross(forward, right), forward])
            return Lens(position[None], (axes / np.linalg.norm(axes, axis=1)[:, None])[None], 1.55)
        arm = arm_points(self._attempt.joints(self._times))
        ahead, left, up = _axes(arm.heading).transpose(1, 0, 2)
        return Lens(arm.tip + 0.055 * ahead + 0.15 * up, np.stack([-left, -ahead, -up], 1), 0.85)

    def _things(self) -> list[Shape]:
        """In the order in which they are painted."""
        attempt, shade = self._attempt, _lit(self._mat, 0.72)
        joints = attempt.joints(self._times)
        arm = arm_points(joints)
        shadows, blocks = [], []
        for at, colour in enumerate(BLOCKS):
            centre, heading = attempt.blocks[[at]], attempt.headings[[at]]
            if at == attempt.target:
                centre, heading = attempt.carried(self._times)
            corners = _box(centre, heading, (BLOCK,) * 3)
            shadows.append(Shape(_shadow(corners[:, FACES[-1][0]]), shade))
            blocks.append(_faces(corners, colour))
        moved = blocks.pop(attempt.target)
        tote = _box(attempt.tote[None] + 0.03 * UP, np.zeros(1), (0.17, 0.14, 0.06))
        inside = [Shape(tote[:, face[::-1]], _lit(TOTE, light)) for face, light in FACES[:-1]]
        left = _axes(arm.heading)[:, 1]
        apart = left * (0.006 + BLOCK * joints[:, 5:])
        far, near = (
            _faces(_box(arm.tip + side + 0.02 * UP, arm.heading, (0.022, 0.011, 0.065)), ACCENT)
            for side in (apart, -apart)
        )
        resting, outside = [*inside, *chain(*blocks)], _faces(tote, _lit(TOTE, 1.2))[1:-1]
        if self._camera == "wrist":
            return [*shadows, *resting, *outside, *moved, *far, *near]
        shoulder = np.broadcast_to(SHOULDER_HEIGHT * UP, arm.tip.shape)
        links = [np.stack(ends, 1) for ends in ((shoulder, arm.elbow), (arm.elbow, arm.wrist))]
        palm = arm.tip + 0.062 * UP
        return [
            *shadows,
            *(Shape(_shadow(link), shade, 0.022) for link in links),
            *_faces(_box(0.015 * UP[None], np.zeros(1), (0.12, 0.12, 0.03)), METAL),
            *_rod(np.stack([shoulder * 0.4, shoulder], 1), 0.036),
            *_rod(links[0], 0.027),
            *_hinge(shoulder, 0.034),
            *resting,
            *far,
            *moved,
            *near,
            *outside,
            *_faces(_box(palm, arm.heading, (0.034, 0.115, 0.022)), METAL),
            *_rod(np.stack([palm + 0.022 * UP, arm.wrist], 1), 0.018),
            *_rod(links[1], 0.022),
            *_hinge(arm.elbow, 0.029),
            *_hinge(arm.wrist, 0.024),
        ]


def _room(mat: Colour) -> list[Shape]:
    """A wooden table, under a mat with a grid."""

    def flat(back: float, front: float, right: float, left: float, colour: Colour) -> Shape:
        corners = [(back, right, 0), (front, right, 0), (front, left, 0), (back, left, 0)]
        return Shape(np.array([corners]), colour)

    line = _lit(mat, 1.3)
    return [
        flat(-0.3, 0.75, -0.9, 0.9, WOOD),
        flat(-0.12, 0.48, -0.42, 0.42, mat),
        *(flat(x - 0.001, x + 0.001, -0.42, 0.42, line) for x in np.linspace(-0.06, 0.42, 9)),
        *(flat(-0.12, 0.48, y - 0.001, y + 0.001, line) for y in np.linspace(-0.36, 0.36, 13)),
    ]


def _axes(heading: Array) -> Array:
    """Frames × (ahead, left, up) × 3."""
    cos, sin, zero = np.cos(heading), np.sin(heading), np.zeros_like(heading)
    return np.array([[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero + 1]]).transpose(
        2, 0, 1
    )


def _box(centre: Array, heading: Array, size: Sequence[float]) -> Array:
    return np.asarray(centre[:, None] + (CORNERS * size) @ _axes(heading))


def _faces(corners: Array, colour: Colour) -> list[Shape]:
    return [Shape(corners[:, face], _lit(colour, light)) for face, light in FACES]


def _rod(ends: Array, radius: float) -> list[Shape]:
    highlight = ends + radius * np.array([0, -0.2, 0.25])
    return [Shape(ends, _lit(SHELL, 0.72), radius), Shape(highlight, SHELL, 0.68 * radius)]


def _hinge(centre: Array, radius: float) -> list[Shape]:
    ends = np.stack([centre, centre], 1)
    return [Shape(ends, JOINT, radius), Shape(ends, ACCENT, 0.4 * radius)]


def _shadow(points: Array) -> Array:
    return np.asarray(points + points[..., 2:] * np.array([-0.2, 0.25, -1]))


def _lit(colour: Colour, light: float) -> Colour:
    return tuple(min(round(channel * light), 255) for channel in colour)


class Outline(NamedTuple):
    """A shape in pixels. For each frame, its coordinates, and none while it faces away."""

    points: Sequence[list[float] | None]
    colour: Colour
    radii: list[float] | None


def _project(shape: Shape, lens: Lens, frames: int) -> Outline:
    seen = (shape.points - lens.position[:, None]) @ lens.axes.transpose(0, 2, 1)
    seen = np.broadcast_to(seen, (frames, *seen.shape[1:]))
    scale = lens.focus * HEIGHT * OVERSAMPLING / seen[..., 2:]
    pixels = seen[..., :2] * scale + np.array([WIDTH, HEIGHT]) * OVERSAMPLING / 2
    points = pixels.reshape(frames, -1).tolist()
    if shape.radius:
        return Outline(points, shape.colour, (shape.radius * scale.mean(axis=(1, 2))).tolist())
    first, second = (pixels[:, at] - pixels[:, 0] for at in (1, 2))
    facing = first[:, 0] * second[:, 1] < first[:, 1] * second[:, 0]
    shown = [each if faces else None for each, faces in zip(points, facing, strict=True)]
    return Outline(shown, shape.colour, None)


def _paint(canvas: Image.Image, outlines: Sequence[Outline], frame: int) -> None:
    draw = ImageDraw.Draw(canvas)
    for each, colour, radii in outlines:
        if (points := each[frame]) is None:
            continue
        if radii is None:
            draw.polygon(points, colour)
            continue
        draw.line(points, colour, round(2 * radii[frame]))
        for end in {tuple(points[:2]), tuple(points[2:])}:
            draw.circle(end, radii[frame], colour)
