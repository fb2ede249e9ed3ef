"""One offer's gate review, in the form in which it is exported and imported."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from core.documents import Document
from procurement.rules.gates import Outcome, Result
from procurement.rules.spec import Level


class CitedFile(Document):
    name: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class ReviewedGate(Document):
    number: Annotated[int, Field(ge=1, le=10)]
    title: str = ""
    level: Level | None = None
    result: Result | Literal["not_judged"] = "not_judged"
    note: str = ""
    is_condition: bool = False
    evidence: list[CitedFile] = []

    @field_validator("result", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: object) -> Result | str:
        spelled = re.sub(r"[\s-]+", "_", str(value or "").strip().lower())
        if spelled in ("", "null", "not_judged"):
            return "not_judged"
        for result in Result:
            if spelled in (result.value, result.label.lower().replace(" ", "_")):
                return result
        raise ValueError(f"“{value}” is not one of: {', '.join(Result)}, not_judged.")


class GateFile(Document):
    """An import takes the results, notes and conditions. The rest is there for the reader."""

    format: Literal["tengate-gate-review/1"] = "tengate-gate-review/1"
    vendor: str = ""
    outcome: Outcome | None = None
    gates: Annotated[list[ReviewedGate], Field(min_length=1, max_length=10)]

    @model_validator(mode="after")
    def _gates_are_distinct(self) -> Self:
        numbers = [gate.number for gate in self.gates]
        if repeated := [number for number in numbers if numbers.count(number) > 1]:
            raise ValueError(f"Gate {repeated[0]} is there more than once.")
        return self
