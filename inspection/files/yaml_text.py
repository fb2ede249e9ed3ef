import contextlib
import json
from typing import Any

import yaml

from inspection.errors import InspectionError, cause
from sheets import SheetError
from sheets.yaml_limits import MAX_DEPTH, check_yaml

# A bag's metadata lists each of its files and topics.
MAX_VALUES = 200_000


def parse_yaml(text: str) -> Any:
    """Plain YAML or JSON."""
    # YAML forbids the tabs with which JSON is often indented.
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    try:
        check_yaml(text, max_depth=MAX_DEPTH, max_values=MAX_VALUES)
        return yaml.safe_load(text)
    except SheetError as error:
        raise InspectionError(error.message.rstrip(".")) from error
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InspectionError(f"it is not valid YAML{line} ({error.problem})") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise InspectionError(f"it is not valid YAML ({cause(error)})") from error
