"""Verifying a PDF in a process of its own, under limits on memory and time. Imports no Django.

A small crafted file can unpack to gigabytes, or keep the parser busy for minutes.
"""

import json
import logging
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from core.errors import DomainError
from decisions.rules.findings import Findings
from sheets.process_limits import cap_memory

MEMORY_MB = 1000
SECONDS = 60
OUT_OF_MEMORY = 3


class Refused(DomainError):
    """The PDF or the file of certificates at `path` could not be checked."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


def run(
    pdf: Path, trust: Sequence[Path], *, memory_mb: int = MEMORY_MB, seconds: float = SECONDS
) -> Findings:
    # -P, so that no module is imported from the folder that the PDF came in.
    command = [sys.executable, "-P", "-m", __name__, str(memory_mb), *map(str, (pdf, *trust))]
    try:
        # The descriptors stay open for a path such as /dev/fd/63, which a shell gives for <(…).
        done = subprocess.run(command, capture_output=True, timeout=seconds, close_fds=False)
    except subprocess.TimeoutExpired:
        raise Refused(f"Checking was stopped at the limit of {seconds} seconds.", pdf) from None
    # Native code aborts when it cannot have memory.
    if done.returncode in (OUT_OF_MEMORY, -signal.SIGABRT):
        raise Refused(f"Checking was stopped at the limit of {memory_mb:,} MB of memory.", pdf)
    if done.returncode:
        raise Refused("The file could not be checked.", pdf)
    answer = json.loads(done.stdout)
    if "refused" in answer:
        raise Refused(answer["refused"], Path(answer["path"]))
    return Findings.parse(answer)


def _answer(memory_mb: int, pdf: Path, trust: Sequence[Path]) -> dict[str, Any]:
    # Only this process needs pyHanko. It is loaded before the cap, which is for the file.
    from decisions.rules import seal, verification

    cap_memory(memory_mb * 1_000_000)
    content, trusted = pdf.read_bytes(), []
    if b"%PDF" not in content[:1024] and b"%%EOF" not in content[-1024:]:
        raise Refused("This is not a PDF.", pdf)
    for path in trust:
        try:
            trusted += seal.certificates(path.read_bytes())
        except DomainError as error:
            raise Refused(error.message, path) from None
    return verification.verify(content, trusted).to_json()


def _main(memory_mb: str, pdf: str, *trust: str) -> None:
    # pyHanko logs a traceback for every seal that it cannot trust.
    logging.disable()
    try:
        answer = _answer(int(memory_mb), Path(pdf), [Path(each) for each in trust])
    except Refused as error:
        answer = {"refused": error.message, "path": str(error.path)}
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    _main(*sys.argv[1:])
