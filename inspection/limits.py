"""Limits that stop a small file from taking unbounded memory or time."""

import os

MEMORY_VARIABLE = "TENGATE_MAX_READER_BYTES"
DEFAULT_MEMORY = 2_000_000_000
# Below this the libraries themselves may not load, which would look like a damaged recording.
LEAST_MEMORY = 400_000_000
MAX_EPISODES = 500_000
# Measuring holds each number at least twice, as a double.
BYTES_PER_NUMBER = 16


def max_memory() -> int:
    """From the environment, which also reaches the reading processes and the offline command."""
    value = os.environ.get(MEMORY_VARIABLE) or str(DEFAULT_MEMORY)
    if not value.isdecimal() or int(value) < LEAST_MEMORY:
        raise ValueError(f"{MEMORY_VARIABLE} must be a number of bytes, {LEAST_MEMORY} or more.")
    return int(value)


def over_memory() -> str:
    """The end of a sentence whose subject needs too much."""
    return f"needs more than the limit of {max_memory() // 10**6:,} MB of memory"
