"""Question banks, and a vendor's typed answers to them."""

import re
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.documents import Document, plain
from core.errors import DomainError
from procurement.rules.spec import Key, Label, require_distinct, with_unit

Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$")]
YES, NO = "Yes", "No"
MAX_PARTS = 300


class Kind(StrEnum):
    NUMBER = "number"
    PERCENTAGE = "percentage"
    MONEY = "money"
    CHOICE = "choice"
    CHOICES = "choices"
    YES_NO = "yes_no"
    TEXT = "text"
    #: The answer is the file's name. The file is evidence, filed under the question's key.
    FILE = "file"

    @property
    def label(self) -> str:
        special = {"choice": "One choice", "choices": "Several choices", "yes_no": "Yes or no"}
        return special.get(self, self.capitalize())

    @property
    def is_numeric(self) -> bool:
        return self in (Kind.NUMBER, Kind.PERCENTAGE, Kind.MONEY)


class Part(Document):
    """One typed value that a question asks for. The cost model reads prices by `key`."""

    key: Key
    label: Label
    kind: Kind
    unit: Annotated[str, Field(max_length=30)] = ""
    options: list[Label] = []
    #: The key of the requirement for which this value is the vendor's claim.
    requirement: str = ""
    #: The red flag that an option suggests, by option.
    flags: dict[str, Key] = {}

    @model_validator(mode="after")
    def _choices_have_options(self) -> Self:
        if (self.kind in (Kind.CHOICE, Kind.CHOICES)) != bool(self.options):
            raise ValueError(f"“{self.label}”: a choice needs options, and nothing else takes any.")
        if len({option.casefold() for option in self.options}) < len(self.options):
            raise ValueError(f"“{self.label}” lists an option twice.")
        if unknown := [option for option in self.flags if option not in self.choices]:
            raise ValueError(
                f"“{self.label}” has a red flag on “{unknown[0]}”, which is no option."
            )
        return self

    @property
    def choices(self) -> list[str]:
        return [YES, NO] if self.kind == Kind.YES_NO else self.options

    @property
    def claim_unit(self) -> str:
        return "%" if self.kind == Kind.PERCENTAGE else self.unit

    @property
    def unit_label(self) -> str:
        """The unit as people read it. Stored banks have prices "a raw hour", for "per raw hour"."""
        return re.sub("^an? ", "per ", self.unit) if self.kind == Kind.MONEY else self.unit

    def clean(self, value: str | list[str]) -> str | list[str]:
        """The value as it is stored. Raises ValueError with words for whoever typed it."""
        if self.kind == Kind.CHOICES:
            picked = [value] if isinstance(value, str) else value
            return sorted({self._option(item) for item in picked}, key=self.options.index)
        if not isinstance(value, str):
            raise ValueError("Give one value, not a list.")
        if self.kind.is_numeric:
            return plain(self._number(value))
        return self._option(value) if self.choices else value

    def _option(self, value: str) -> str:
        for option in self.choices:
            if option.casefold() == value.casefold():
                return option
        raise ValueError(f"“{value}” is not one of: {', '.join(self.choices)}.")

    def _number(self, value: str) -> Decimal:
        try:
            number = Decimal(value)
        except InvalidOperation:
            raise ValueError(f"“{value}” is not a number.") from None
        if not number.is_finite() or abs(number.adjusted()) > 12:
            raise ValueError(f"“{value}” is too large or too small.")
        if number < 0:
            raise ValueError("Give a number that is not negative.")
        if self.kind == Kind.PERCENTAGE and number > 100:
            raise ValueError("Give a percentage from 0 to 100.")
        return number


class Question(Document):
    key: Key
    title: Label
    text: str
    parts: Annotated[list[Part], Field(min_length=1)]
    #: The scoring criteria and the gates beside which the answer is shown.
    criteria: list[Key] = []
    gates: list[Annotated[int, Field(ge=1, le=10)]] = []

    @model_validator(mode="after")
    def _asks_for_one_file(self) -> Self:
        if sum(part.kind == Kind.FILE for part in self.parts) > 1:
            raise ValueError(f"“{self.title}” asks for two files. Give each its own question.")
        return self

    @property
    def file_part(self) -> Part | None:
        return next((part for part in self.parts if part.kind == Kind.FILE), None)


class Bank(Document):
    format: Literal["tengate-questions/1"] = "tengate-questions/1"
    title: Label
    summary: str = ""
    questions: Annotated[list[Question], Field(min_length=1)]

    @model_validator(mode="after")
    def _keys_are_distinct(self) -> Self:
        require_distinct((question.key for question in self.questions), "question")
        require_distinct((part.key for part in self.parts), "answer field")
        if len(self.parts) > MAX_PARTS:
            raise ValueError(f"A bank holds up to {MAX_PARTS} answer fields.")
        return self

    @property
    def parts(self) -> list[Part]:
        return [part for question in self.questions for part in question.parts]


class Answers(Document):
    """What one vendor said. A blank, and "will not state", are different things."""

    #: Of every sum of money below.
    currency: Currency
    #: By the key of the part. Numbers are decimal strings, and 85% is "85".
    values: dict[str, str | list[str]] = {}
    #: Keys of the questions that the vendor will not answer.
    withheld: list[str] = []

    def checked(self, bank: Bank) -> "Answers":
        """These answers in stored form, or a refusal that names each faulty one. Gaps pass."""
        parts = {part.key: part for part in bank.parts}
        values, faults = {}, {}
        for key, value in self.values.items():
            if key not in parts:
                faults[key] = f"No question asks for “{key}”."
            elif value:
                try:
                    values[key] = parts[key].clean(value)
                except ValueError as error:
                    faults[key] = str(error)
        questions = {question.key: question for question in bank.questions}
        for key in self.withheld:
            if key not in questions:
                faults[key] = f"There is no question “{key}”."
        if faults:
            names = {key: parts[key].label if key in parts else key for key in faults}
            raise DomainError(
                "; ".join(f"{names[k]}: {v}" for k, v in faults.items()), fields=faults
            )
        withheld = [key for key in questions if key in self.withheld]
        return Answers(currency=self.currency, values=values, withheld=withheld)

    def unanswered(self, bank: Bank) -> list[Question]:
        return [
            question
            for question in bank.questions
            if question.key not in self.withheld
            and not any(part.key in self.values for part in question.parts)
        ]

    def number(self, key: str) -> Decimal | None:
        value = self.values.get(key)
        return Decimal(value) if isinstance(value, str) else None

    def claim(self, part: Part) -> Decimal | list[str] | None:
        """The value in the form that `limits.meets` takes."""
        value = self.values.get(part.key)
        if value is None or part.kind.is_numeric:
            return self.number(part.key)
        return [value] if isinstance(value, str) else value

    def shown(self, part: Part) -> str:
        """The value in words with its unit, or "" if there is none."""
        value = self.values.get(part.key, "")
        if isinstance(value, list):
            return ", ".join(value)
        if not value or not part.kind.is_numeric:
            return value
        if part.kind == Kind.MONEY:
            amount = Decimal(value)
            figure = f"{amount:,.2f}" if amount == round(amount, 2) else f"{amount:,f}"
            return f"{self.currency}\N{NO-BREAK SPACE}{figure} {part.unit_label}".strip()
        return with_unit(value, part.claim_unit)
