"""A second process, which simulates the recordings while the demo is built."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import DomainError


class Assistant:
    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        self._process, self._folder = process, folder

    def archive(self, name: str) -> Path:
        """Waits for one of `recordings.DELIVERIES`."""
        assert self._process.stdout
        path = self._folder / f"{name}.zip"
        while not path.exists():
            if not self._process.stdout.readline():
                raise DomainError("The demo's recordings could not be made.")
        return path


@contextmanager
def started() -> Iterator[Assistant]:
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, folder], stdout=subprocess.PIPE, text=True
        ) as process,
    ):
        try:
            yield Assistant(process, Path(folder))
        finally:
            process.kill()


def _assist() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The first page does not wait for recordings, so it goes first.
    os.nice(5)
    from tengate.demo import recordings

    for name in recordings.DELIVERIES:
        print(recordings.archive(Path(sys.argv[1]), name), flush=True)


if __name__ == "__main__":
    _assist()
