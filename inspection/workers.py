"""A subprocess that runs decoders, so that a crash or a hang costs one episode.

It speaks JSON lines. An empty line says that it is still at work. `subprocess` is used because
`multiprocessing` cannot start children inside a daemonic process, such as a Celery worker.
"""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any, Self

from inspection import heartbeat
from inspection.episodes import Entry
from inspection.errors import InspectionError, cause
from inspection.memory import keep_freed_memory
from inspection.profile import Profile

PATIENCE_S = 120.0
START_S = 120.0
# `-P` keeps the working folder, which may be a vendor's, off the import path.
COMMAND = [
    *(sys.executable, "-P", "-c"),
    "import sys; sys.path.append(sys.argv[1]); from inspection.workers import serve; serve()",
    str(Path(__file__).parent.parent),
]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerLost(Exception):
    """Says what became of the worker, as the end of a sentence."""


class Worker:
    """Starts with the first request, and again after it is lost."""

    def __init__(self, root: Path, profile: Profile, patience: float = PATIENCE_S) -> None:
        self.setup = {"root": str(root), "profile": profile.reading()}
        self.patience = patience
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ask(self, action: str, entry: Entry | None = None, **arguments: Any) -> Any:
        if self.process is None:
            self._start()
        request = {"action": action, "entry": entry and vars(entry), "arguments": arguments}
        reply = self._exchange(request, self.patience)
        if "refused" in reply:
            raise InspectionError(reply["refused"])
        if "failed" in reply:
            raise WorkerLost(f"failed: {reply['failed']}")
        return reply["result"]

    def _start(self) -> None:
        self.process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD,
        )
        self.lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=_pump, args=(self.process.stdout, self.lines), daemon=True).start()
        try:
            self._exchange(self.setup, START_S)
        except WorkerLost as lost:
            # This is the installation's fault, and must not be charged to the vendor's episodes.
            raise RuntimeError(f"The decoding process {lost} before it was given work.") from lost

    def _exchange(self, request: object, patience: float) -> Any:
        assert self.process
        assert self.process.stdin
        try:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            while (line := self.lines.get(timeout=patience)) == b"\n":
                pass
            return json.loads(line)
        except queue.Empty:
            self.close()
            raise WorkerLost(f"hung, and was stopped after {patience:g} s") from None
        except (OSError, ValueError):
            self.close()
            raise WorkerLost("crashed") from None

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            process.wait()
            with contextlib.suppress(OSError):
                assert process.stdin
                process.stdin.close()


def _pump(source: IO[bytes], lines: "queue.SimpleQueue[bytes]") -> None:
    with source:
        for line in source:
            lines.put(line)
    lines.put(b"")


def serve() -> None:
    from inspection.measuring import Source

    keep_freed_memory()
    # Libraries that print must not get into the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def say(line: str = "") -> None:
        print(line, file=replies, flush=True)

    setup = json.loads(sys.stdin.readline())
    source = Source(Path(setup["root"]), Profile(**setup["profile"]))
    heartbeat.listen(say)
    say("{}")
    for line in sys.stdin:
        request = json.loads(line)
        entry = [Entry.from_json(request["entry"])] if request["entry"] else []
        try:
            result = getattr(source, request["action"])(*entry, **request["arguments"])
            say(json.dumps({"result": result}, allow_nan=False))
        except InspectionError as error:
            say(json.dumps({"refused": str(error)}))
        except Exception as error:  # The next episode deserves its turn.
            say(json.dumps({"failed": cause(error)}))
