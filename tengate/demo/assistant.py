"""A second process, which simulates the recordings and seals the record while the demo is built."""

import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.db import connection

from tengate.command_helpers import startup
from tengate.demo import keep_to_itself


class Assistant:
    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        self._process, self.folder = process, folder

    def seal(self, job_id: int) -> None:
        assert self._process.stdin
        print(job_id, file=self._process.stdin, flush=True)

    @contextmanager
    def running_jobs(self) -> Iterator[None]:
        """In a thread, since an inspection mostly waits for its decoders."""
        from core.services import jobs

        def run() -> None:
            with closing(connection):
                keep_to_itself()
                jobs.run_queued_here()

        with ThreadPoolExecutor(1) as pool:
            done = pool.submit(run)
            yield
            done.result()

    def wait(self) -> None:
        self._process.communicate()


@contextmanager
def started() -> Iterator[Assistant]:
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, folder],
            stdin=subprocess.PIPE,
            stdout=sys.__stderr__,
            text=True,
        ) as process,
    ):
        try:
            yield Assistant(process, Path(folder))
        finally:
            process.kill()


def _assist() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from tengate.demo import recordings

    for lag in recordings.LAGS:
        recordings.archive(Path(sys.argv[1]), lag)
    startup.open_workspace()
    from core.services import runs
    from decisions.rules import seal  # noqa: F401
    from decisions.services import sealing

    keep_to_itself()
    # Imported while there is nothing else to do. Without Pango, the job says what is missing.
    with suppress(OSError):
        import weasyprint  # noqa: F401
    for line in sys.stdin:
        runs.execute(int(line), sealing.seal)


if __name__ == "__main__":
    _assist()
