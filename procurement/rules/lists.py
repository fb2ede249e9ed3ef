"""Several options in one box or cell."""

import csv
import re
from collections.abc import Iterable

QUOTED = re.compile(r'"[^"]*"')


def joined(items: Iterable[str]) -> str:
    """The form that `listed` reads back unchanged."""
    return ", ".join(
        '"{}"'.format(item.replace('"', '""')) if re.search('[,;"]', item) else item
        for item in items
    )


def listed(text: str) -> list[str]:
    """One item a line; or separated by semicolons, or else by commas."""
    items = text.strip().splitlines()
    if len(items) == 1:
        separator = ";" if ";" in QUOTED.sub("", text) else ","
        items = next(csv.reader(items, delimiter=separator, skipinitialspace=True))
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))
