"""For reading a file that someone else made in a subprocess that caps its own memory."""

import resource
import sys
from contextlib import suppress
from pathlib import Path


def python_command(module: str, function: str, *arguments: str) -> list[str]:
    """Calls one of Tengate's functions in a new process, with `arguments` as `sys.argv[1:]`."""
    code = f"import sys; sys.path.append(sys.argv.pop(1)); import {module}; {module}.{function}()"
    # `-P` keeps the working folder, which may be a vendor's, off the import path.
    return [sys.executable, "-P", "-c", code, str(Path(__file__).parent.parent), *arguments]


def cap_memory(max_bytes: int) -> None:
    """Past the cap, Python raises `MemoryError`, and native code may end the process.

    It counts writable memory only, not the address space that libraries and idle threads reserve,
    so the same cap holds on any number of cores.
    """
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # It fails where a lower cap is already set, and on macOS.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, max_bytes))
