"""Long loops call `beat`, so that a worker's parent can tell slow work from a hang."""

import time
from collections.abc import Callable

INTERVAL_S = 0.5
_listener: Callable[[], None] | None = None
_last = 0.0


def listen(listener: Callable[[], None]) -> None:
    global _listener
    _listener = listener


def beat() -> None:
    global _last
    if _listener and (now := time.monotonic()) - _last > INTERVAL_S:
        _last = now
        _listener()
