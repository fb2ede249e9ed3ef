"""A trace: a few channels at five samples a second, small enough to store for every episode."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from inspection.episodes import Array

HZ = 5
CHANNELS = 6
LEVELS = 255
# Fewer samples than this cannot tell a copy from a likeness.
MIN_SAMPLES = 9
# A float32 for each channel: the size of one level.
HEADER_BYTES = 4 * CHANNELS


def rows_a_sample(rate: float) -> int:
    return max(round(rate / HZ), 1)


def thinned(values: Array, stride: int, ignored: tuple[int, ...] = ()) -> Array:
    """Channels × samples. Sample n is a weighted mean around row (n + 1) × stride.

    Columns are added together where there are more than `CHANNELS`.
    """
    blocks = len(values) // stride
    rows = values[: blocks * stride].reshape(blocks, stride * values.shape[1])
    halves = _weights(values.shape[1], stride, ignored) @ rows.T
    return halves[:CHANNELS, :-1] + halves[CHANNELS:, 1:]


@lru_cache(maxsize=32)
def _weights(columns: int, stride: int, ignored: tuple[int, ...]) -> Array:
    """A triangle two strides wide, so that samples can be interpolated wherever a copy was cut."""
    kept = [column for column in range(columns) if column not in ignored]
    folding = np.zeros((CHANNELS, columns))
    # Uneven weights, so that two arms that move as mirror images do not cancel.
    folding[np.arange(len(kept)) % CHANNELS, kept] = 0.7 + 0.3 * np.cos(2.4 * np.arange(len(kept)))
    rising = (np.arange(stride) + 0.5) / stride**2
    return np.vstack([np.kron(rising, folding), np.kron(rising[::-1], folding)]).astype(np.float32)


def pack(samples: Array, min_range: float) -> str:
    """One byte a value, as text. Empty if it is short, or no channel moves by `min_range`."""
    if samples.shape[1] < MIN_SAMPLES:
        return ""
    above = samples - samples.min(axis=1, keepdims=True)
    extent = above.max(axis=1, keepdims=True)
    if not min_range < extent.max() < 1e12:
        return ""
    level = extent / LEVELS + 1e-12
    content = level.astype("<f4").tobytes() + (above / level + 0.5).astype(np.uint8).T.tobytes()
    return b2a_base64(content, newline=False).decode()


def unpack(packed: Sequence[str]) -> tuple[Array, Array, Array]:
    """The samples of all these traces, end to end, with each trace's length and level sizes."""
    contents = [a2b_base64(text) for text in packed]
    levels = np.frombuffer(b"".join(c[:HEADER_BYTES] for c in contents), "<f4")
    levels = levels.reshape(-1, CHANNELS)
    counts = np.frombuffer(b"".join(c[HEADER_BYTES:] for c in contents), np.uint8)
    lengths = np.array([(len(c) - HEADER_BYTES) // CHANNELS for c in contents])
    return counts.reshape(-1, CHANNELS) * levels.repeat(lengths, axis=0), lengths, levels
