"""Refuses what a file declares or expands to when it is out of proportion, before reading it."""

from inspection import limits
from inspection.errors import InspectionError

# Small amounts are always read, however well they are compressed.
FREE_FRAMES = 10_000
FREE_RECORDS = 200_000
FREE_BYTES = 2 << 30
LEAST_FRAME_BYTES = 8
MAX_RATIO = 1000


def check_numbers(count: int) -> None:
    if count * limits.BYTES_PER_NUMBER > limits.max_memory():
        raise InspectionError(f"the episode has {count:,} numbers, and {limits.over_memory()}")


def check_episodes(count: int) -> None:
    if count > limits.MAX_EPISODES:
        raise InspectionError(f"it is over the limit of {limits.MAX_EPISODES:,} episodes")


def check_frames(name: str, frames: int, stored_bytes: int) -> None:
    if frames > (most := FREE_FRAMES + stored_bytes // LEAST_FRAME_BYTES):
        raise InspectionError(
            f"{name} declares {frames:,} frames in {stored_bytes:,} bytes, "
            f"over the limit of {most:,} for that size"
        )


class Expansion:
    """Counts what has come out of one compressed file so far."""

    def __init__(self, file_bytes: int) -> None:
        self.max_records = FREE_RECORDS + file_bytes
        self.max_bytes = FREE_BYTES + MAX_RATIO * file_bytes
        self.records = self.bytes = 0

    def add(self, size: int, records: int = 0) -> None:
        self.bytes += size
        self.records += records
        if self.records > self.max_records:
            raise self._past(f"{self.max_records:,} records")
        if self.bytes > self.max_bytes:
            raise self._past(f"{self.max_bytes:,} bytes")

    @staticmethod
    def _past(limit: str) -> InspectionError:
        return InspectionError(f"it expands past the limit of {limit} for a file of its size")
