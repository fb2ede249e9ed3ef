"""Typed documents (specs, rubrics, snapshots) and their YAML form. Imports no Django."""

import re
from decimal import Decimal
from typing import Annotated, Any, Self

import pydantic
import yaml

from core.errors import DomainError
from sheets import SheetError, yaml_limits

MAX_BYTES = 2_000_000
MAX_DEPTH = yaml_limits.MAX_DEPTH
MAX_TEXT = 20_000
#: The largest whole number that every JSON reader holds exactly, and so that can be hashed.
LARGEST = 2**53 - 1
MAX_YAML_VALUES = yaml_limits.MAX_VALUES
#: Before the point, as in a form. The rules multiply and round such numbers within 28 digits.
MOST_DIGITS = 12
# PostgreSQL cannot store a NUL, and UTF-8 cannot encode half of a surrogate pair.
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def plain(number: Decimal) -> str:
    """A decimal without exponent or trailing zeros, so that equal numbers hash alike."""
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _within_reason(number: Decimal) -> Decimal:
    # Written out in full, 1e999999 would take a megabyte.
    if abs(number.adjusted()) > 40:
        raise ValueError("This number is too large or too small.")
    return number


#: An exact, finite decimal that travels as a string.
Number = Annotated[
    Decimal,
    pydantic.AfterValidator(_within_reason),
    pydantic.PlainSerializer(plain, return_type=str, when_used="json"),
]


class Document(pydantic.BaseModel):
    """An immutable value that is stored and exported as JSON."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    @classmethod
    def parse(cls, data: object) -> Self:
        """Validate input; a refusal names each fault by its path, such as `criteria.2.weight`."""
        try:
            return cls.model_validate(data)
        except pydantic.ValidationError as error:
            faults = {
                ".".join(map(str, fault["loc"])): fault["msg"].removeprefix("Value error, ")
                for fault in error.errors()
            }
            summary = "; ".join(
                f"{path}: {text}" if path else text for path, text in faults.items()
            )
            faults.pop("", None)
            raise DomainError(summary, fields=faults) from error

    @classmethod
    def from_yaml(
        cls,
        source: str | bytes,
        *,
        max_bytes: int = MAX_BYTES,
        max_depth: int = MAX_DEPTH,
        max_text: int = MAX_TEXT,
    ) -> Self:
        data = _load_yaml(source, max_bytes, max_depth)
        if not isinstance(data, dict):
            raise DomainError("The file holds no YAML fields, such as `format: …`.")
        check_tree(data, max_depth=max_depth, max_text=max_text)
        try:
            document = cls.parse(data)
            # Again, now that its numbers are no longer text.
            check_tree(document, max_depth=max_depth, max_text=max_text)
            return document
        except DomainError as error:
            if not error.fields:
                raise
            root = yaml.compose(source, Loader=_Loader)
            faults = [
                f"Line {_line_of(root, path)}, {path.rpartition('.')[2]}: {text}"
                for path, text in error.fields.items()
            ]
            raise DomainError("; ".join(faults), fields=error.fields) from error

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def to_yaml(self) -> str:
        data = self.model_dump(mode="json", exclude_none=True)
        return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def too_deep(max_depth: int) -> DomainError:
    return DomainError(f"The input is nested over the limit of {max_depth} levels.")


def check_tree(data: object, *, max_depth: int, max_text: int) -> None:
    """Refuse parsed JSON or YAML that is past a limit, or holds text that cannot be stored."""
    pending = [(data, 1)]
    while pending:
        item, depth = pending.pop()
        if isinstance(item, dict | list | tuple):
            if depth > max_depth:
                raise too_deep(max_depth)
            children = [*item, *item.values()] if isinstance(item, dict) else item
            pending += [(child, depth + 1) for child in children]
        elif isinstance(item, str):
            if len(item) > max_text:
                raise DomainError(f"A text is over the limit of {max_text:,} characters.")
            if UNSTORABLE.search(item):
                raise DomainError("A text holds a NUL or half of a surrogate pair.")
        elif isinstance(item, int) and abs(item) > LARGEST:
            raise DomainError(f"A whole number is over the limit of {LARGEST:,}.")
        elif isinstance(item, Decimal) and item and item.adjusted() >= MOST_DIGITS:
            raise DomainError(
                f"A number is over the limit of {MOST_DIGITS} digits before its point."
            )
        elif isinstance(item, Document):
            pending.append((item.model_dump(), depth))


class _Loader(yaml.BaseLoader):
    """Scalars stay text until their field reads them: 10.1 is never a float, nor NO a boolean."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise DomainError(f"Line {key.start_mark.line + 1} repeats the key “{key.value}”.")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _line_of(node: yaml.Node | None, path: str) -> int:
    """Of the value at `path`, or of the nearest thing around it that the file has."""
    for step in path.split("."):
        if isinstance(node, yaml.MappingNode):
            children = {str(key.value): value for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {str(at): value for at, value in enumerate(node.value)}
        else:
            break
        if step not in children:
            break
        node = children[step]
    return node.start_mark.line + 1 if node else 1


def _load_yaml(source: str | bytes, max_bytes: int, max_depth: int) -> object:
    if len(source) > max_bytes:
        raise DomainError(f"The file is over the limit of {max_bytes:,} bytes.")
    try:
        yaml_limits.check_yaml(source, max_depth=max_depth, max_values=MAX_YAML_VALUES)
        return yaml.load(source, Loader=_Loader)
    except SheetError as error:
        raise DomainError(error.message) from error
    except yaml.YAMLError as error:
        raise DomainError(f"This is not valid YAML: {error}") from error
