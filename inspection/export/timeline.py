"""When each row of an exported episode is read, and which picture of each camera goes with it.

A picture cannot be moved by part of a frame, but the joints can be read at any moment. So a lag
is removed by reading them at the moment when the picture was really taken. Cameras share the
rows, so one that takes its pictures between another's has them blended.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from inspection.episodes import Array, Camera, Episode, Stream
from inspection.errors import InspectionError
from inspection.export.lags import to_remove
from inspection.export.plan import Item
from inspection.signals.movement import travelled

# So much of an idle end is kept, so that a policy sees the robot start and come to rest.
IDLE_MARGIN_S = 0.5
# A channel with so few values is a switch, and a value between two of them would mean nothing.
MAX_LEVELS = 3
# Across a longer silence, the last value holds.
MAX_BRIDGED_S = 0.25
# A log's rows follow its camera's own frames where the rates differ by less.
FOLLOWS_CAMERA = 0.1
# So much of a lag may stay, to keep the pictures. Two cameras at 30 Hz never leave more.
MOST_LEFT_S = 0.0085
# Pictures that are more frames apart than this are not blended.
MOST_BLENDED_FRAMES = 1.5
SAME_TIME_S = 1e-6


@dataclass(frozen=True)
class Timeline:
    """`frames` and `shifts_ms` are by camera. A shift is how much earlier the rows are read."""

    times: Array
    frames: dict[str, Array]
    shifts_ms: dict[str, float]
    trimmed_s: float
    #: For each camera that is blended: the share of the picture before each of its `frames`.
    blends: dict[str, Array]


def timeline(episode: Episode, item: Item, fps: float) -> Timeline:
    assert item.kind is not None
    cameras = {camera.name: camera for camera in episode.cameras if camera.name in item.frames}
    known = to_remove(item.lags[name] for name in cameras if name in item.lags)
    stamps = {name: _stamps(episode, cameras[name], item.frames[name]) for name in cameras}
    taken = {name: times - known.get(name, 0) for name, times in stamps.items()}
    streams = [stream for stream in (episode.state, episode.action) if stream]
    clock = episode.row_times
    whole_frames = _in_step(known, 1 / fps) if item.may_blend else known
    offset = 0.0 if item.kind.resampled else _row_offset(whole_frames, 1 / fps)
    if item.kind.resampled:
        leading = max(taken, key=lambda name: name in known, default=None)
        times = _even_times(clock if leading is None else taken[leading], bool(taken), fps)
    else:
        times = clock - offset
    inside, places = np.ones(len(times), bool), {}
    for stream in streams:
        own = clock_of(episode, stream)
        # A command that is sent only when it changes holds to the end.
        holds = stream is episode.action and stream.times is not None and episode.state
        end = np.inf if holds else own[-1]
        inside &= (times >= own[0] - SAME_TIME_S) & (times <= end + SAME_TIME_S)
    for name, camera in cameras.items():
        if camera.times is None and not item.kind.resampled:
            ahead = (known.get(name, 0) - offset) * fps
            is_blended = name in known and name not in whole_frames
            places[name] = np.arange(len(times)) + (ahead if is_blended else round(ahead))
            inside &= (places[name] >= 0) & (places[name] <= item.frames[name] - 1)
        else:
            period = 1 / min(episode.rate_of(camera), fps)
            places[name] = _places(taken[name], times, period, item.may_blend and name in known)
            half = period / 2 + SAME_TIME_S
            inside &= (times >= taken[name][0] - half) & (times <= taken[name][-1] + half)
    whole, (start, end) = int(inside.sum()), item.idle_ends
    if start is not None:
        inside &= times >= clock[start] - IDLE_MARGIN_S
    if end is not None:
        inside &= times <= clock[end] + IDLE_MARGIN_S
    if inside.sum() < 2:
        raise InspectionError("its streams have fewer than two frames in common")
    times, frames, shifts, blends = times[inside], {}, {}, {}
    for name, own in stamps.items():
        chosen = places[name][inside]
        frames[name] = np.ceil(chosen).astype(int)
        stamped = np.interp(chosen, np.arange(len(own)), own)
        shifts[name] = round(1000 * float(np.median(stamped - times)), 1) + 0.0
        if (frames[name] != chosen).any():
            blends[name] = frames[name] - chosen
    return Timeline(times, frames, shifts, round((whole - len(times)) / fps, 3), blends)


def clock_of(episode: Episode, stream: Stream) -> Array:
    if stream.times is None:
        return episode.row_times[: len(stream.values)]
    return np.fmax.accumulate(stream.times[: len(stream.values)])


def _stamps(episode: Episode, camera: Camera, count: int) -> Array:
    """When the recording says that each picture was taken."""
    if camera.times is None:
        return episode.row_times[:count]
    times = np.fmax.accumulate(camera.times[:count])
    return times - times[0] + episode.row_times[0] if camera.loose else times


def _in_step(lags: Mapping[str, float], period: float) -> dict[str, float]:
    """The lags that whole frames can remove together. The smallest have the first claim."""
    kept: list[str] = []
    for name in sorted(lags, key=lambda name: abs(lags[name])):
        tried = {each: lags[each] for each in (*kept, name)}
        frames = (np.array(list(tried.values())) - _row_offset(tried, period)) / period
        if np.abs(frames - np.round(frames)).max() * period <= MOST_LEFT_S:
            kept.append(name)
    return {name: lag for name, lag in lags.items() if name in kept}


def _places(taken: Array, times: Array, period: float, may_blend: bool) -> Array:
    """The nearest pictures, or places between two where the nearest are steadily off."""
    nearest = _nearest(taken, times)
    if not may_blend or len(taken) < 2 or abs(np.median(taken[nearest] - times)) <= MOST_LEFT_S:
        return nearest
    between = np.interp(times, taken, np.arange(len(taken)))
    apart = taken[np.ceil(between).astype(int)] - taken[between.astype(int)]
    return np.where(apart <= MOST_BLENDED_FRAMES * period, between, nearest)


def _row_offset(lags: Mapping[str, float], period: float) -> float:
    """How much earlier to read the rows, so that whole frames come nearest to every lag."""
    first = next((lag for lag in lags.values() if lag), 0.0)
    parts = np.sort([(lag - first) % period for lag in lags.values()] or [0.0])
    # The middle of the shortest arc that holds them all lies opposite the widest gap.
    gaps = np.diff(parts, append=parts[0] + period)
    middle = parts[gaps.argmax()] + gaps.max() / 2 + period / 2
    return first + float((middle + period / 2) % period - period / 2)


def _even_times(own: Array, is_camera: bool, fps: float) -> Array:
    """A row for each picture and for each dropped one, or else a grid at the dataset's rate."""
    steps = np.diff(own) * fps
    slots = np.maximum(np.round(steps), 1)
    if is_camera and len(steps) and abs(slots.sum() - steps.sum()) <= FOLLOWS_CAMERA * steps.sum():
        places = np.concatenate([[0], np.cumsum(slots)])
        return np.interp(np.arange(places[-1] + 1), places, own)
    return own[0] + np.arange(int(steps.sum() + 1e-3) + 1) / fps


def _nearest(clock: Array, times: Array) -> Array:
    return np.searchsorted((clock[1:] + clock[:-1]) / 2, times)


def read_at(values: Array, clock: Array, times: Array, fps: float) -> Array:
    """The values at these times: interpolated, but not across a switch, a wrap or a silence."""
    nearest = _nearest(clock, times)
    exact = np.abs(clock[nearest] - times) <= SAME_TIME_S
    if exact.all() or len(clock) < 2 or values.dtype.kind != "f":
        return values[nearest]
    before = np.clip(np.searchsorted(clock, times, "right") - 1, 0, len(clock) - 2)
    gaps = np.maximum(clock[before + 1] - clock[before], SAME_TIME_S)
    share = np.clip((times - clock[before]) / gaps, 0, 1)
    share = np.where(gaps > max(MAX_BRIDGED_S, 3 / fps), share >= 1 - SAME_TIME_S, share)
    levels = 1 + (np.diff(np.sort(values, axis=0), axis=0) != 0).sum(axis=0)
    jumps = np.diff(travelled(values), axis=0)[before] == 0
    whole = jumps | (levels <= MAX_LEVELS) | exact[:, None]
    shares = np.where(whole, np.round(share)[:, None], share[:, None])
    return (values[before] * (1 - shares) + values[before + 1] * shares).astype(values.dtype)
