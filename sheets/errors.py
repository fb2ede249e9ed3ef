"""Why a sheet was not read: it has faults, or it can be read in more than one way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

FAULTS_IN_MESSAGE = 10


@dataclass(frozen=True)
class Fault:
    row: int
    column: str
    message: str

    def __str__(self) -> str:
        place = f"Row {self.row}, {self.column}" if self.column else f"Row {self.row}"
        return f"{place}: {self.message}"


class SheetError(Exception):
    """Nothing was read. `message` stands alone; `faults` lists every bad cell, if any."""

    def __init__(self, message: str, faults: Iterable[Fault] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.faults = tuple(faults)

    @staticmethod
    def from_faults(faults: Iterable[Fault]) -> "SheetError":
        found = sorted(faults, key=lambda fault: fault.row)
        lines = [str(fault) for fault in found[:FAULTS_IN_MESSAGE]]
        if len(found) > FAULTS_IN_MESSAGE:
            lines.append(f"And {len(found) - FAULTS_IN_MESSAGE:,} more.")
        return SheetError("\n".join(lines), found)

    of = from_faults


@dataclass(frozen=True)
class Option:
    value: str
    label: str


class Ambiguous(SheetError):
    """A question for the user. Read again with `answers={error.key: option.value}`."""

    def __init__(self, key: str, question: str, options: Mapping[str, str]) -> None:
        super().__init__(question)
        self.key = key
        self.question = question
        self.options = tuple(Option(value, label) for value, label in options.items())

    @property
    def topic(self) -> str:
        """The key without its column. An answer under the topic serves every column."""
        return self.key.partition(":")[0]


def quoted(value: object) -> str:
    text = " ".join(str(value).split())
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"
