"""A simulated arm that puts a block in a tote. Lengths are in metres, and angles in radians."""

from typing import NamedTuple

import numpy as np

from inspection.episodes import Array

SHOULDER_HEIGHT, LINK, HAND = 0.13, 0.24, 0.12
BLOCK = 0.045
#: The gripper's opening around a block, where 1 is wide open.
GRIP = 0.5
#: The waypoints at which the block is gripped and let go.
GRIPPED, RELEASED = 3, 6


class ArmPoints(NamedTuple):
    """Each is frames × 3, but for `heading`, the gripper's angle about the vertical."""

    elbow: Array
    wrist: Array
    tip: Array
    heading: Array


class Attempt:
    """One attempt at the task, as a function of time. Each seed has its own scene and pace."""

    def __init__(self, seed: int, blocks: int, target: int) -> None:
        random = np.random.default_rng(seed)
        self.target = target
        bearings = random.permutation(np.linspace(-0.95, -0.05, blocks))
        bearings += random.uniform(-0.1, 0.1, blocks)
        reaches = random.uniform(0.23, 0.37, blocks)
        self.blocks = _cartesian(bearings, reaches, np.full(blocks, BLOCK / 2))
        self.headings = bearings + random.uniform(-0.6, 0.6, blocks)
        tote = (random.uniform(0.6, 0.85), random.uniform(0.3, 0.35))
        self.tote = _cartesian(*map(np.array, (*tote, 0.0)))

        def anywhere() -> tuple[float, ...]:
            return tuple(random.uniform((-0.6, 0.2, 0.15, -0.5), (0.5, 0.3, 0.24, 0.5)))

        block = (bearings[target], reaches[target])
        roll, turned = self.headings[target] - block[0], random.uniform(-0.5, 0.5)
        # Bearing, reach, height, roll and opening.
        self._waypoints = np.array(
            [
                (*anywhere(), 1),
                (*block, random.uniform(0.09, 0.13), roll, 1),
                (*block, BLOCK / 2, roll, 1),
                (*block, BLOCK / 2, roll, GRIP),
                (block[0] + 0.15, block[1] - 0.03, random.uniform(0.14, 0.2), roll, GRIP),
                (*tote, 0.115, turned, GRIP),
                (*tote, 0.105, turned, 1),
                (*anywhere(), 1),
            ]
        )
        legs = np.array([0, 0.85, 0.55, 0.35, 0.6, 1.0, 0.35, 0.9])
        self._arrivals = np.cumsum(legs * random.uniform(0.8, 1.3, len(legs)))
        self.seconds = float(self._arrivals[-1])
        # An operator's hand is never quite steady.
        self._tremor = random.uniform(4, 16, (3, 5)), random.uniform(0, 2 * np.pi, (3, 5))

    def joints(self, times: Array) -> Array:
        """In the order of `synthetic.JOINTS`. The arm rests before the start and after the end."""
        times = np.clip(times, 0, self.seconds)
        along = np.interp(times, self._arrivals, np.arange(len(self._arrivals)))
        leg = np.minimum(along.astype(int), len(self._arrivals) - 2)
        share = (along - leg)[:, None]
        start, end = self._waypoints[leg], self._waypoints[leg + 1]
        pan, reach, height, roll, opening = (start + (end - start) * share**2 * (3 - 2 * share)).T
        rise = height + HAND - SHOULDER_HEIGHT
        bend = np.arccos(np.hypot(reach, rise) / (2 * LINK))
        lift = np.arctan2(rise, reach) + bend
        joints = np.stack([pan, lift, -2 * bend, 2 * bend - lift - np.pi / 2, roll, opening], 1)
        speeds, phases = self._tremor
        joints[:, :5] += 0.003 * np.sin(times[:, None, None] * speeds + phases).sum(axis=1)
        return joints

    def carried(self, times: Array) -> tuple[Array, Array]:
        """The centre and the heading of the block that is moved."""
        gripped, released = self._arrivals[GRIPPED], self._arrivals[RELEASED] - 0.2
        arm = arm_points(self.joints(np.clip(times, gripped, released)))
        centre = arm.tip
        fallen = 4.9 * np.maximum(times - released, 0) ** 2
        centre[:, 2] = np.maximum(centre[:, 2] - fallen, BLOCK / 2)
        return centre, arm.heading


def arm_points(joints: Array) -> ArmPoints:
    pan, roll = joints[:, 0], joints[:, 4]
    slopes, lengths = np.cumsum(joints[:, 1:4], axis=1), np.array([LINK, LINK, HAND])
    reaches = np.cumsum(lengths * np.cos(slopes), axis=1)
    heights = SHOULDER_HEIGHT + np.cumsum(lengths * np.sin(slopes), axis=1)
    elbow, wrist, tip = (_cartesian(pan, reaches[:, at], heights[:, at]) for at in range(3))
    return ArmPoints(elbow, wrist, tip, pan + roll)


def _cartesian(bearing: Array, reach: Array, height: Array) -> Array:
    return np.stack([reach * np.cos(bearing), reach * np.sin(bearing), height], axis=-1)
