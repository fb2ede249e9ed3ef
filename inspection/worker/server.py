"""The main loop of a worker process."""

import os
import pickle
from pathlib import Path
from typing import Any

from inspection import heartbeat
from inspection.errors import InspectionError, cause, is_out_of_memory
from inspection.profile import Profile
from inspection.worker.memory import keep_freed_memory
from inspection.worker.messages import Reply, send
from inspection.worker.source import Source
from sheets.process_limits import cap_memory


def serve() -> None:
    """Answers each request with the method of that name on the `Source`."""
    keep_freed_memory()
    # Libraries that print must not get into the replies.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    setup = pickle.load(requests)
    cap_memory(setup["memory"])
    source = Source(Path(setup["root"]), Profile(**setup["profile"]))
    heartbeat.listen(lambda: send(replies, ("busy", None)))
    send(replies, ("ready", None))
    while requests.peek():
        send(replies, _answer(source, *pickle.load(requests)))


def _answer(source: object, action: str, given: list[Any], arguments: dict[str, Any]) -> Reply:
    try:
        return "result", getattr(source, action)(*given, **arguments)
    except Exception as error:  # The next episode deserves its turn.
        if is_out_of_memory(error):
            return "out of memory", None
        return "refused" if isinstance(error, InspectionError) else "failed", cause(error)
