"""Spares a process that works through many small arrays most of its page faults."""

import numpy as np


def keep_freed_memory() -> None:
    """glibc hands freed memory back to the system, and faults it in again for the next array or
    frame, until it has seen a larger block freed. This block is never touched, so it costs nothing.
    """
    np.empty(30 << 20, np.uint8)
