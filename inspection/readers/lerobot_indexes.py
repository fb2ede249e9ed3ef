"""Compares the numbers by which a LeRobot loader finds rows and tasks with the rows themselves."""

from collections.abc import Iterator

from inspection.episodes import Mismatch
from inspection.readers.lerobot_frames import misplaced
from inspection.readers.lerobot_meta import Meta
from inspection.readers.parquet import Extremes
from inspection.readers.sources import LeRobotSource

# The columns whose least and greatest values are compared, by the format's version.
INDEXES = {
    1: (),
    2: ("episode_index", "task_index"),
    3: ("index", "task_index"),
}


def mark_ranges(sources: list[LeRobotSource]) -> None:
    """Note where each file's rows begin, and which episodes claim another's rows."""
    firsts: dict[str, int] = {}
    for source in sources:
        source["file_first"] = firsts.setdefault(source["data"], source["first"])
    ranged = [source for source in sources if "stop" in source]
    ranges = [(float(source["first"]), float(source["stop"])) for source in ranged]
    for at, other in misplaced(ranges, [source["length"] or 0 for source in ranged]).items():
        ranged[at]["taken_from"] = ranged[other]["episode"]


def row_mismatches(source: LeRobotSource, rows: int, found: Extremes) -> Iterator[Mismatch]:
    own = (source["episode"],) * 2
    if (numbers := found.get("episode_index", own)) != own:
        other = numbers[0] if numbers[0] != own[0] else numbers[1]
        clause = f"its rows have episode_index {other:.0f}, so a loader takes them for that episode"
        yield Mismatch(clause, True)
    # Missing rows are a fault of their own, from which the rest would follow.
    if source["length"] != rows:
        return
    if "stop" in source and (clause := _range(source, rows, found)):
        yield Mismatch(f"{clause}, so a loader gets the wrong rows", True)
    if (frames := found.get("frame_index", (0, rows - 1))) != (0, rows - 1):
        yield Mismatch(
            f"frame_index runs from {frames[0]:,.0f} to {frames[1]:,.0f}, not 0 to {rows - 1:,}"
        )


def _range(source: LeRobotSource, rows: int, found: Extremes) -> str:
    first, last = source["first"], source["stop"] - 1
    if "taken_from" in source:
        problem = f"which episode {source['taken_from']} also claims"
    elif (numbers := found.get("index", (first, last))) != (first, last):
        problem = f"and its rows have index {numbers[0]:,.0f} to {numbers[1]:,.0f}"
    elif last - first + 1 != rows:
        problem = f"and it has {rows:,}"
    else:
        return ""
    return f"dataset_from_index and dataset_to_index give rows {first:,} to {last:,}, {problem}"


def task_mismatches(source: LeRobotSource, used: set[float], meta: Meta) -> Iterator[Mismatch]:
    """`used` holds the values of the rows' `task_index`."""
    if not (tasks := meta.label_names("task")):
        yield Mismatch("the rows have a task_index, and no table of tasks can be read")
    elif unknown := used - tasks.keys():
        clause = f"the table of tasks lacks task_index {min(unknown):g}"
        yield Mismatch(f"{clause}, so a loader refuses its rows", True)
    elif "tasks" in source and (others := used.difference(source["tasks"])):
        yield Mismatch(
            f"the rows' task_index means “{tasks[int(min(others))]}”, "
            "which the metadata does not list for this episode"
        )
    elif meta.major == 3 and (moved := used & meta.tasks_out_of_place):
        yield Mismatch(
            f"task_index {min(moved):g} is not at that place in the table of tasks, "
            "so LeRobot's loader gives another task's text"
        )
