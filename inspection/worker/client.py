"""A subprocess that reads recordings under a memory cap, so that a crash, a hang or a file that
expands without end costs one episode.

`subprocess` is used because `multiprocessing` cannot start children inside a daemonic process,
such as a Celery worker.
"""

import contextlib
import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any, Self

from inspection import limits
from inspection.episodes import Entry
from inspection.errors import ALLOCATION_FAILED, InspectionError
from inspection.profile import Profile
from inspection.worker.messages import Reply, send
from sheets.process_limits import python_command

PATIENCE_S = 120.0
START_S = 120.0
MAIN = ("inspection.worker.server", "serve")
COMMAND = python_command(*MAIN)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Arrow's own allocator reserves a gigabyte at a time, which the cap would count as used.
ENVIRONMENT = ONE_THREAD | {"ARROW_DEFAULT_MEMORY_POOL": "system"}
LOG_TAIL_BYTES = 2000


class WorkerLost(Exception):
    """Says what became of the worker, as the end of a sentence."""


class Worker:
    """Starts with the first request, and again after it is lost.

    With `fork`, it starts as a copy of this process where that is safe, and so imports nothing
    twice. The copy's cap counts what this process already holds.
    """

    def __init__(
        self, root: Path, profile: Profile, patience: float = PATIENCE_S, *, fork: bool = False
    ) -> None:
        try:
            memory = limits.max_memory()
        except ValueError as error:
            raise InspectionError(str(error)) from error
        self.setup = {"root": str(root), "profile": profile.reading(), "memory": memory}
        self.root, self.profile, self.patience, self.fork = root, profile, patience, fork
        self.process: subprocess.Popen[bytes] | _Fork | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ask(self, action: str, entry: Entry | list[Entry] | None = None, **arguments: Any) -> Any:
        if self.process is None:
            self._start()
        request = (action, [] if entry is None else [entry], arguments)
        kind, value = self._exchange(request, self.patience)
        if kind == "out of memory":
            # The next episode gets the whole allowance, whatever a library has failed to free.
            self.close()
            raise WorkerLost(limits.over_memory())
        if kind == "refused":
            raise InspectionError(value)
        if kind == "failed":
            raise WorkerLost(f"failed: {value}")
        return value

    def _start(self) -> None:
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        if self.fork and sys.platform == "linux" and threading.active_count() == 1:
            self.process = _Fork(self.log)
        else:
            self.process = subprocess.Popen(
                COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
                env=os.environ | ENVIRONMENT,
            )
        self.fork = False
        self.replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
        threading.Thread(
            target=_pump, args=(self.process.stdout, self.replies), daemon=True
        ).start()
        try:
            self._exchange(self.setup, START_S)
        except WorkerLost as lost:
            # This is the installation's fault, and must not be charged to the vendor's episodes.
            raise RuntimeError(f"The decoding process {lost} before it was given work.") from lost

    def _exchange(self, request: object, patience: float) -> Reply:
        assert self.process
        assert self.process.stdin
        # If it has ended, its replies say so.
        with contextlib.suppress(OSError, ValueError):
            send(self.process.stdin, request)
        try:
            while (reply := self.replies.get(timeout=patience))[0] == "busy":
                pass
        except queue.Empty:
            self.close()
            raise WorkerLost(f"hung, and was stopped after {patience:g} s") from None
        if reply[0] == "ended":
            why = limits.over_memory() if self._died_allocating() else "crashed"
            self.close()
            raise WorkerLost(why)
        return reply

    def _died_allocating(self) -> bool:
        """Native code that is refused memory may print so and end the process."""
        if self.log.closed:
            return False
        self.log.seek(max(self.log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES, 0))
        return bool(ALLOCATION_FAILED.search(self.log.read().decode(errors="replace")))

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            process.wait()
            self.log.close()
            with contextlib.suppress(OSError):
                assert process.stdin
                process.stdin.close()


class _Fork:
    """Runs `MAIN` in a copy of this process, with the parts of `Popen` that `Worker` uses."""

    def __init__(self, log: IO[bytes]) -> None:
        (child_in, parent_out), (parent_in, child_out) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                for standard, descriptor in enumerate((child_in, child_out, log.fileno())):
                    os.dup2(descriptor, standard)
                os.close(parent_out)
                os.close(parent_in)
                os.environ.update(ENVIRONMENT)
                pkgutil.resolve_name(":".join(MAIN))()
            finally:
                os._exit(1)
        os.close(child_in)
        os.close(child_out)
        self.stdin, self.stdout = os.fdopen(parent_out, "wb"), os.fdopen(parent_in, "rb")

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        os.waitpid(self.pid, 0)


def _pump(pipe: IO[bytes], replies: "queue.SimpleQueue[Reply]") -> None:
    try:
        with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                replies.put(pickle.load(pipe))
    finally:
        replies.put(("ended", None))
