"""What each reader notes in an entry's `source`, to find the episode again. Stored as JSON."""

from typing import NotRequired, TypedDict

from inspection.episodes import EntrySource

# In seconds from the start of the file. `next` is where the next episode's pictures begin.
# `file_rows` counts the rows of every episode in the file. `taken_from` is the episode whose
# pictures these are, where `from` points into them.
VideoSpan = TypedDict(
    "VideoSpan",
    {
        "file": str,
        "from": float,
        "to": float | None,
        "next": NotRequired[float | None],
        "file_rows": NotRequired[int],
        "taken_from": NotRequired[int],
    },
)


class LeRobotSource(EntrySource):
    episode: int
    data: str
    # The dataset's number for the episode's first row, and for the first row of its file.
    first: int
    file_first: NotRequired[int]
    length: int | None
    unlisted: bool
    videos: dict[str, VideoSpan]
    # "task" or "subtask", where that label can change within an episode.
    labels: NotRequired[str]
    # `dataset_to_index`, and the episode whose rows the range points into, if it is another.
    stop: NotRequired[int]
    taken_from: NotRequired[int]
    # The numbers of the tasks that the metadata lists for it.
    tasks: NotRequired[list[int]]
    # Whether it is one of those that are held against the declared statistics.
    sampled: NotRequired[bool]


class RldsSource(EntrySource):
    # The record's offset in its file.
    at: int


class SideFiles(EntrySource, total=False):
    # Each camera's video file, which is "" where it is missing.
    videos: dict[str, str]
    # The name, role and reason of what else belongs to the episode and is not read.
    unread: list[list[str]]


class Hdf5Source(SideFiles):
    group: str


class ZarrSource(SideFiles):
    # The buffer's folder within a zip.
    prefix: str
    episode: int
    # Its first row, and the one after its last.
    start: int
    stop: int


class ClipSource(EntrySource, total=False):
    fps: float | None
    # Width times height.
    pixels: int
    # Only for a video beside a message log.
    frames: int


class BagSource(EntrySource):
    files: list[str]
    messages: int | None
    warnings: list[str]
    videos: list[ClipSource]
    stem: str
