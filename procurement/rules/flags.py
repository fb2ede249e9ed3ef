"""Red flags: which of them an offer's answers suggest. Only a person confirms one."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from core.documents import Document
from procurement.rules.questions import Answers, Bank
from procurement.rules.spec import Key, Label


class Flag(Document):
    key: Key
    title: Label
    #: Once confirmed it ends the evaluation. Otherwise it only warns.
    ends: bool = False
    why: str = ""


class FlagCatalogue(Document):
    format: Literal["tengate-flags/1"] = "tengate-flags/1"
    flags: list[Flag]


class FlagState(StrEnum):
    NOT_RAISED = "not_raised"
    SUGGESTED = "suggested"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


class RaisedFlag(Document):
    """One flag of one offer, as the record states it."""

    flag: Flag
    state: FlagState
    grounds: str = ""
    reason: str = ""
    decided_by: str = ""
    decided_at: datetime | None = None


def catalogue(known: list[Flag], bank: Bank) -> list[Flag]:
    """The known flags, then a warning for each that only this bank names."""
    flags = {flag.key: flag for flag in known}
    for part in bank.parts:
        for key in part.flags.values():
            flags.setdefault(key, Flag(key=key, title=key.replace("_", " ").capitalize()))
    return list(flags.values())


def suggested(bank: Bank, answers: Answers, *, needs_actions: bool) -> dict[str, str]:
    """By flag, the answers that suggest it, in words."""
    grounds: dict[str, list[str]] = {}
    for part in bank.parts:
        value = answers.values.get(part.key, [])
        for option in [value] if isinstance(value, str) else value:
            if option in part.flags:
                grounds.setdefault(part.flags[option], []).append(f"{part.label}: {option}.")

    def suggest_if_blank(flag: str, *keys: str) -> None:
        for part in bank.parts:
            if part.key in keys and part.key not in answers.values:
                grounds.setdefault(flag, []).append(f"{part.label}: not stated.")

    for question in bank.questions:
        if question.key in answers.withheld and "capture_rate" in [p.key for p in question.parts]:
            suggest_if_blank("hidden_prices", "capture_rate")
    if needs_actions:
        suggest_if_blank("unnamed_robot", "robot", "control_rate")
    if "weekly_hours" in answers.values:
        suggest_if_blank("headline_volume", "rig_count")
    return {flag: " ".join(lines) for flag, lines in grounds.items()}


def state(grounds: str, confirmed: bool | None, decided_on: str) -> FlagState:
    """A dismissal covers only the answers that it was decided on. A confirmation stays."""
    if confirmed:
        return FlagState.CONFIRMED
    if confirmed is not None and grounds in ("", decided_on):
        return FlagState.DISMISSED
    return FlagState.SUGGESTED if grounds else FlagState.NOT_RAISED
