"""A second process, which draws and seals the demo's record while the first builds the rest."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tengate import startup


class Sealer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def take(self, job_id: int) -> None:
        assert self._process.stdin
        print(job_id, file=self._process.stdin, flush=True)

    def wait(self) -> None:
        self._process.communicate()


@contextmanager
def started() -> Iterator[Sealer]:
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=sys.__stderr__, text=True
    ) as process:
        try:
            yield Sealer(process)
        finally:
            process.kill()


def _seal() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    startup.open_workspace()
    from core.services import runs
    from decisions.rules import seal  # noqa: F401
    from decisions.services import sealing
    from tengate.demo import keep_to_itself

    keep_to_itself()
    # Imported while there is nothing else to do. Without Pango, the job says what is missing.
    with suppress(OSError):
        import weasyprint  # noqa: F401
    for line in sys.stdin:
        runs.execute(int(line), sealing.seal)


if __name__ == "__main__":
    _seal()
