"""Estimates from pixels how much older a camera's picture is than the joints.

At each candidate lag, the motion of each block of the picture is regressed on the joints'
velocities, and the lag that explains most wins. No one way of doing that suits every rig, so there
are three, and `checks.camera_sync` trusts those that prove steady across the delivery's episodes.
"""

from dataclasses import dataclass

import numpy as np

from inspection.episodes import Array
from inspection.heartbeat import beat
from inspection.measurement_types import LagEstimate, LagPeak
from inspection.signals.movement import active, resample

REACH_S = 0.6
MIN_SECONDS = 2.0
MIN_FRAMES = 24
MAX_JOINTS = 16
# Bounds the memory that a long recording needs.
STRETCH_S = 30.0
MAX_HOLD = 4
RIDGE = 0.05
DECOYS = 12
# How many frames are blurred, and how many windows are fitted, in one step.
BLUR_BLOCK = 32
WINDOWS = 4
# How far the score must fall from its peak, in a one-second episode, to rule a lag out.
DOUBT = 0.1


@dataclass(frozen=True)
class Estimator:
    motion: str
    window_s: float
    high_pass_frames: float
    signed: bool


ESTIMATORS = {
    # Follows a real arm's tremor, in windows so short that the view of it hardly changes.
    "tremor": Estimator("fine", 2.0, 4.0, signed=True),
    # Smooth motion has no tremor, and needs long windows.
    "sweep": Estimator("coarse", 10.0, 0.0, signed=True),
    # Follows starts and stops, even of what moves too fast for optical flow.
    "effort": Estimator("energy", 5.0, 0.0, signed=False),
}


def estimate(
    motion: dict[str, Array], held: Array, frame_times: Array, positions: Array, times: Array
) -> LagEstimate:
    """For each estimator that finds a peak, its lag in `ms` and how far to believe it.

    `doubt_ms` is how far away other lags fit nearly as well, `top` the peak's score, `rise` its
    height over the other lags, and `lead` the share of the way from a typical decoy to the peak
    that no decoy covers.
    """
    inside = np.flatnonzero((frame_times >= times[0]) & (frame_times <= times[-1]))
    if not motion or len(inside) < MIN_FRAMES:
        return {}
    seconds = float(frame_times[inside[-1]] - frame_times[inside[0]])
    joints = _joints(positions)
    if seconds < MIN_SECONDS or not joints.shape[1]:
        return {}
    fps = (len(inside) - 1) / seconds
    step = min(max(1 / fps, 1 / 60) / (2 if fps < 25 else 1), 0.05)
    lags = np.arange(-round(REACH_S / step), round(REACH_S / step) + 1) * step
    # Extended past both ends at the same speed, so that the ends favour no lag.
    margin = min(int(np.searchsorted(times, times[0] + REACH_S)) + 1, len(times) - 1)
    joints = np.pad(joints, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    times = np.pad(times, margin, "reflect", reflect_type="odd")

    scores: dict[str, list[tuple[Array, float]]] = {name: [] for name in ESTIMATORS}
    for frames in np.array_split(inside, int(len(inside) / max(STRETCH_S * fps, 100)) + 1):
        beat()
        fresh = _fresh(frames, held)
        if len(fresh) < MIN_FRAMES // 3:
            continue
        # A repeated frame says nothing new: pair each new picture with the way that the joints
        # went since the last new one, and spread that over the frames between.
        gaps = np.diff(fresh)
        spread = np.repeat(np.arange(len(gaps)), gaps)
        poses = resample(joints, times, frame_times[fresh] - lags[:, None])
        per_frame = (1 / gaps).astype(np.float32)[:, None]
        velocity = (np.diff(poses, axis=1) * per_frame)[:, spread]
        velocity = np.concatenate([velocity, _decoys(velocity[len(lags) // 2])])
        for name, estimator in ESTIMATORS.items():
            seen = np.add.reduceat(motion[estimator.motion][: fresh[-1] + 1], fresh[:-1] + 1)
            seen = seen if estimator.signed else np.sqrt(np.maximum(seen, 0))
            scores[name].append(_score(estimator, velocity, (seen * per_frame)[spread], fps))
    peaks = {name: _peak(lags, parts, seconds) for name, parts in scores.items()}
    return {name: peak for name, peak in peaks.items() if peak}


def _joints(positions: Array) -> Array:
    """The channels that move most, scaled halfway to equal, since their units may differ."""
    joints = positions[:, active(positions)]
    if not joints.shape[1]:
        return joints
    speed = np.sqrt((np.diff(joints, axis=0) ** 2).mean(axis=0))
    keep = [i for i in np.argsort(-speed)[:MAX_JOINTS] if speed[i] > 0.02 * speed.max()]
    return (joints[:, keep] / np.sqrt(speed[keep] * speed.max())).astype(np.float32)


def _fresh(frames: Array, held: Array) -> Array:
    """The frames that show something new. A long hold is a pause, and keeps its frames."""
    new = np.flatnonzero(~held[frames])
    lengths = np.diff(new, prepend=0, append=len(frames))
    return frames[~held[frames] | np.repeat(lengths > MAX_HOLD, lengths)]


def _decoys(velocity: Array) -> Array:
    """The same motion at the wrong time, and backwards: what a fit by chance looks like."""
    shifts = np.linspace(0.2, 0.8, DECOYS // 2) * len(velocity)
    return np.array(
        [np.roll(v, int(s), axis=0) for v in (velocity, velocity[::-1]) for s in shifts]
    )


def _smooth(values: Array, sigma: float) -> Array:
    """A Gaussian blur along the second-last axis, which is time."""
    blur, count = _blur(sigma), values.shape[-2]
    reach = (blur.shape[1] - BLUR_BLOCK) // 2
    padded = values.take(np.arange(-reach, count + reach), axis=-2, mode="clip")
    total = np.empty_like(values)
    for at in range(0, count, BLUR_BLOCK):
        size = min(BLUR_BLOCK, count - at)
        around = padded[..., at : at + size + 2 * reach, :]
        np.matmul(blur[:size, : size + 2 * reach], around, out=total[..., at : at + size, :])
    return total


def _blur(sigma: float) -> Array:
    """The matrix that blurs `BLUR_BLOCK` frames, given those on both sides of them too."""
    reach = int(3 * sigma + 0.5)
    apart = np.arange(-reach, BLUR_BLOCK + reach) - np.arange(BLUR_BLOCK)[:, None]
    weights = np.exp(-0.5 * (apart / sigma) ** 2) * (np.abs(apart) <= reach)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _score(estimator: Estimator, x: Array, y: Array, fps: float) -> tuple[Array, float]:
    """The weighted log-likelihood of each lag, and the weights' sum. x is lags × time × joints."""
    if not estimator.signed:
        x = np.abs(x)
    x, y = _smooth(x, 0.7), _smooth(y, 0.7)
    if sigma := estimator.high_pass_frames:
        x, y = x - _smooth(x, sigma), y - _smooth(y, sigma)
    count, joints = x.shape[1:]
    size = min(max(round(estimator.window_s * fps), 20), count)
    taper = np.sqrt(np.hanning(size + 2)[1:-1, None]).astype(np.float32) if size < count else 1
    x_floor, y_floor = (1e-3 * size * float((v * v).mean()) + 1e-9 for v in (x, y))
    starts = np.linspace(0, count - size, int(np.ceil(2 * (count - size) / size)) + 1).astype(int)
    total, weights = np.zeros(len(x)), 0.0
    for at in range(0, len(starts), WINDOWS):
        # Windows × lags × time × joints, and windows × time × blocks.
        frames = starts[at : at + WINDOWS, None] + np.arange(size)
        a, b = x.take(frames, axis=1).swapaxes(0, 1), y[frames]
        if not estimator.signed:
            mean = np.full((1, size), 1 / size, np.float32)
            a, b = a - mean @ a, b - mean @ b
        a, b = a * taper, b * taper
        turned = np.ascontiguousarray(a.swapaxes(2, 3))
        gram = turned @ a
        ridge = RIDGE * np.einsum("wlii->w", gram) / (len(x) * joints) + x_floor
        gram += ridge[:, None, None, None] * np.eye(joints, dtype="f4")
        cross = (turned.reshape(len(a), -1, size) @ b).reshape(*gram.shape[:3], -1)
        fit = np.linalg.inv(gram) @ cross
        if not estimator.signed:
            fit = _non_negative(gram, cross, fit)
            cross = 2 * cross - gram @ fit
        explained = np.einsum("wljb,wljb->wlb", fit, cross)
        explained /= ((b * b).sum(axis=1) + y_floor)[:, None]
        np.clip(explained, 0, 1, out=explained)
        # Blocks that the joints explain at no lag show something else.
        weight = explained.max(axis=1) ** 2
        total -= (np.log(1.02 - explained) @ weight[..., None]).sum(axis=(0, 2))
        weights += float(weight.sum())
    return total, weights


def _non_negative(gram: Array, cross: Array, fit: Array) -> Array:
    """Coordinate descent: a joint's motion can only add to the change in a picture."""
    # With the joints first, each step is one pass over whole arrays.
    gram = np.ascontiguousarray(gram.transpose(2, 3, 0, 1))
    cross, fit = (
        np.ascontiguousarray(v.transpose(2, 3, 0, 1)) for v in (cross, np.maximum(fit, 0))
    )
    for _ in range(4):
        for joint in range(len(gram)):
            slack = cross[joint] - np.einsum("jwl,jbwl->bwl", gram[joint], fit)
            fit[joint] = np.maximum(fit[joint] + slack / gram[joint, joint], 0)
    return np.ascontiguousarray(fit.transpose(2, 3, 0, 1))


def _peak(lags: Array, parts: list[tuple[Array, float]], seconds: float) -> LagPeak | None:
    weight = sum(part[1] for part in parts)
    if not weight > 1e-6:
        return None
    score, decoys = np.split(np.sum([part[0] for part in parts], axis=0) / weight, [len(lags)])
    best = int(score.argmax())
    if best in (0, len(lags) - 1):
        return None
    before, top, after = score[best - 1 : best + 2]
    lag = lags[best] + (lags[1] - lags[0]) * 0.5 * (before - after) / (before - 2 * top + after)
    grid = np.linspace(lags[0], lags[-1], 8 * (len(lags) - 1) + 1)
    rivals = grid[np.interp(grid, lags, score) >= top - DOUBT / np.sqrt(seconds)]
    return {
        "ms": round(1000 * float(lag), 1),
        "doubt_ms": round(1000 * float(np.abs(rivals - lag).max()), 1),
        "top": round(float(top), 4),
        "rise": round(float(top - np.median(score)), 4),
        "lead": round(max(float((top - decoys.max()) / max(top - np.median(decoys), 1e-9)), 0), 2),
        "seconds": round(seconds),
    }
