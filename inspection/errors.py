import re

from inspection.limits import over_memory

# How HDF5, zstd, LZ4, OpenBLAS and the C++ runtime say it, where Python would raise MemoryError.
ALLOCATION_FAILED = re.compile(
    r"memory allocation (still )?failed|(can't|cannot|unable to) allocate|not enough memory"
    r"|allocation_failed|bad_alloc|MemoryError",
    re.IGNORECASE,
)


class InspectionError(Exception):
    """The input cannot be used. The message names the cause in words meant for the user."""


def is_out_of_memory(error: BaseException | None) -> bool:
    if isinstance(error, InspectionError):
        return is_out_of_memory(error.__cause__)
    return isinstance(error, MemoryError) or bool(ALLOCATION_FAILED.search(str(error)))


def cause(error: BaseException) -> str:
    """One short line on an error from a library that was given a vendor's file."""
    if isinstance(error, InspectionError):
        return str(error)
    if is_out_of_memory(error):
        return f"it {over_memory()}"
    # `strerror` leaves out the absolute path, which is no business of the report's readers.
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return str(text).strip().partition("\n")[0][:200].rstrip(".")
