import contextlib
import json
from typing import Any

import yaml

from inspection.errors import InspectionError, cause

MAX_DEPTH = 32


def parse_yaml(text: str) -> Any:
    """Plain YAML or JSON. Aliases are refused, since a few lines of them can expand without end."""
    # YAML forbids the tabs with which JSON is often indented.
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent):
                raise InspectionError("it uses YAML aliases")
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise InspectionError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InspectionError(f"it is not valid YAML{line} ({error.problem})") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise InspectionError(f"it is not valid YAML ({cause(error)})") from error
