"""What a LeRobot episode holds beside its state and action: other columns, and each row's task."""

import re
from typing import NamedTuple, cast

import numpy as np

from inspection.episodes import Array, Entry, Episode
from inspection.readers import lerobot, naming
from inspection.readers.expansion import check_numbers
from inspection.readers.lerobot_meta import shape_of
from inspection.readers.sources import LeRobotSource

NUMBERS = re.compile(r"float(32|64)|u?int(8|16|32|64)|bool")


class Extras(NamedTuple):
    #: Rows × channels, and the channels' names if they have any.
    columns: dict[str, tuple[Array, list[str] | None]]
    #: Where the task changes within the episode: each row's place in `tasks`.
    task_places: Array | None
    tasks: list[str]


NONE = Extras({}, None, [])


def read(reader: lerobot.Reader, entry: Entry, episode: Episode) -> Extras:
    source, meta = cast(LeRobotSource, entry.source), reader.meta
    rows, start, stop = reader.open(source)
    unread = [*(each.name for each in episode.uninspected), *meta.success_columns]
    names = [
        name
        for name in dict.fromkeys(unread)
        if name in rows.numeric
        and "/" not in name
        and NUMBERS.fullmatch(str(meta.features.get(name, {}).get("dtype")))
        and len(shape_of(meta.features[name])) <= 1
    ]
    wanted = names + ["task_index"] * ("task_index" in rows.numeric)
    check_numbers(rows.numbers(wanted, stop - start))
    found = rows.read(wanted, start, stop) if wanted else {}
    columns = {}
    for name in names:
        values, channels = found[name], meta.names(name)
        if values.size and np.isfinite(values).all():
            fits = channels is not None and len(channels) == values.shape[1]
            columns[name] = (
                values.astype(meta.features[name]["dtype"]),
                channels if fits else None,
            )
    numbers, places = np.unique(found.get("task_index", np.zeros(1)), return_inverse=True)
    if len(numbers) < 2:
        return Extras(columns, None, [])
    texts = meta.label_names("task")
    tasks = [naming.clean(texts.get(naming.whole(n, -1), "")) for n in numbers.tolist()]
    return Extras(columns, places.ravel(), tasks)
