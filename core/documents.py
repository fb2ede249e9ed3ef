"""Typed documents (specs, rubrics, snapshots) and their YAML form. Imports no Django."""

from decimal import Decimal
from typing import Annotated, Any, Self

import pydantic
import yaml

from core.errors import DomainError

MAX_BYTES = 2_000_000
MAX_DEPTH = 32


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
        cls, source: str | bytes, *, max_bytes: int = MAX_BYTES, max_depth: int = MAX_DEPTH
    ) -> Self:
        return cls.parse(_load_yaml(source, max_bytes, max_depth))

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def to_yaml(self) -> str:
        data = self.model_dump(mode="json", exclude_none=True)
        return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=100)


def _load_yaml(source: str | bytes, max_bytes: int, max_depth: int) -> object:
    if len(source) > max_bytes:
        raise DomainError(f"The file is over the limit of {max_bytes:,} bytes.")
    try:
        depth = 0
        for event in yaml.parse(source, Loader=yaml.BaseLoader):
            if isinstance(event, yaml.AliasEvent):
                raise DomainError("YAML aliases (*name) are not read. Write the value out.")
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > max_depth:
                raise DomainError(f"The file is nested over the limit of {max_depth} levels.")
        # Every scalar stays text until its field's type reads it: 10.1 never becomes a float,
        # nor the country code NO a boolean.
        return yaml.load(source, Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise DomainError(f"This is not valid YAML: {error}") from error
