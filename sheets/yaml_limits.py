"""Refuses YAML that would take too much time or memory to load."""

import yaml

from sheets.errors import SheetError

MAX_DEPTH = 32
#: Two megabytes hold a million, which would take a minute to read.
MAX_VALUES = 50_000


def check_yaml(
    source: str | bytes, *, max_depth: int = MAX_DEPTH, max_values: int = MAX_VALUES
) -> None:
    """Raises `SheetError` past a limit, and `yaml.YAMLError` if the source is not YAML."""
    depth = 0
    for count, event in enumerate(yaml.parse(source, Loader=yaml.BaseLoader)):
        if count > max_values:
            raise SheetError(f"The file is over the limit of {max_values:,} values.")
        # A few lines of aliases can expand without end.
        if isinstance(event, yaml.AliasEvent):
            raise SheetError("YAML aliases (*name) are not read. Write the value out.")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > max_depth:
            raise SheetError(f"The input is nested over the limit of {max_depth} levels.")
