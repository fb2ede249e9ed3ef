"""The ten gates: what a set of results means for an offer."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from core.documents import Document
from core.errors import DomainError
from procurement.rules.spec import Label, Level

NUMBERS = range(1, 11)
ROBOT_STREAMS = 3


class Gate(Document):
    number: Annotated[int, Field(ge=1, le=10)]
    title: Label
    question: str
    evidence: list[str]
    level: Level


class Catalogue(Document):
    format: Literal["tengate-gates/1"] = "tengate-gates/1"
    gates: Annotated[list[Gate], Field(min_length=10, max_length=10)]


class Result(StrEnum):
    PASS = "pass"
    PASS_WITH_NOTE = "pass_with_note"
    PARTIAL = "partial"
    NOT_CLAIMED = "not_claimed"
    OUTSTANDING = "outstanding"
    FAIL = "fail"

    @property
    def label(self) -> str:
        if self == Result.OUTSTANDING:
            return "Evidence outstanding"
        return self.replace("_", " ").capitalize()


class Outcome(StrEnum):
    PROCEED = "proceed"
    HOLD = "hold"
    DO_NOT_PROCEED = "do_not_proceed"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def tone(self) -> str:
        return {"proceed": "good", "hold": "warn", "do_not_proceed": "bad"}[self]


class Verdict(Document):
    outcome: Outcome
    #: Required gates that failed.
    failed: list[int]
    #: Required gates that are partial, wait for evidence, or have not been judged.
    held: list[int]
    #: Preferred gates that were judged short of a pass. They never block.
    reported: list[int]

    @property
    def cause(self) -> str:
        return in_words(self.failed or self.held)

    @property
    def shortfall(self) -> str:
        return in_words(self.reported)


def in_words(gates: Sequence[int]) -> str:
    """As in "gates 7 and 8"."""
    if len(gates) < 2:
        return "".join(f"gate {gate}" for gate in gates)
    return f"gates {', '.join(map(str, gates[:-1]))} and {gates[-1]}"


def allowed_results(gate: int) -> list[Result]:
    return [result for result in Result if result != Result.NOT_CLAIMED or gate == ROBOT_STREAMS]


def check(gate: int, result: Result, note: str, *, is_condition: bool) -> None:
    if result not in allowed_results(gate):
        raise DomainError.at("result", "Only gate 3 can go unclaimed.")
    if result != Result.PASS and not note:
        raise DomainError.at("note", f"“{result.label}” needs a note that says why.")
    if is_condition and result != Result.PASS_WITH_NOTE:
        raise DomainError.at("is_condition", "Only a pass with note can be a contract condition.")


def effect(result: Result | None, *, needs_actions: bool) -> Outcome:
    """What one result would mean, were its gate required."""
    if result == Result.NOT_CLAIMED:
        return Outcome.DO_NOT_PROCEED if needs_actions else Outcome.PROCEED
    if result == Result.FAIL:
        return Outcome.DO_NOT_PROCEED
    return Outcome.PROCEED if result in (Result.PASS, Result.PASS_WITH_NOTE) else Outcome.HOLD


def verdict(
    results: Mapping[int, Result], levels: Mapping[int, Level], *, needs_actions: bool
) -> Verdict:
    effects = {gate: effect(results.get(gate), needs_actions=needs_actions) for gate in NUMBERS}
    required = [gate for gate in NUMBERS if levels[gate] == Level.REQUIRED]
    failed = [gate for gate in required if effects[gate] == Outcome.DO_NOT_PROCEED]
    held = [gate for gate in required if effects[gate] == Outcome.HOLD]
    reported = [
        gate
        for gate in sorted(results)
        if gate not in required and effects[gate] != Outcome.PROCEED
    ]
    outcome = Outcome.DO_NOT_PROCEED if failed else Outcome.HOLD if held else Outcome.PROCEED
    return Verdict(outcome=outcome, failed=failed, held=held, reported=reported)
