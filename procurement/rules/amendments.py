"""The answers, gates and marks that a change to the spec affects."""

from collections.abc import Collection
from dataclasses import dataclass, field

from procurement.rules import spec_changes
from procurement.rules.gates import ROBOT_STREAMS
from procurement.rules.questions import Bank
from procurement.rules.spec import Requirement, Spec, changed_requirements
from sheets.words import some


@dataclass(frozen=True)
class AmendmentImpact:
    changes: list[str]
    requirements: list[str]
    questions: list[str]
    gates: list[int]
    criteria: list[str]
    #: The places whose words changed.
    texts: list[str] = field(default_factory=list)

    @property
    def is_substantial(self) -> bool:
        """True if a limit changed. For changed text alone, the lead decides."""
        return bool(self.changes)

    @property
    def summary(self) -> str:
        places = [f"“{place}”" for place in self.texts]
        text = [f"the text of {some(places)} changed"] if places else []
        return "; ".join([*self.changes, *text]) or "the text changed"


def impact(old: Spec, new: Spec, bank: Bank, also: Collection[str] = ()) -> AmendmentImpact:
    keys = changed_requirements(old, new)
    changes = [_change(old.requirement(key), new.requirement(key)) for key in keys]
    questions = [
        question
        for question in bank.questions
        if question.key in also or any(part.requirement in keys for part in question.parts)
    ]
    gates = {gate for question in questions for gate in question.gates}
    if old.needs_actions != new.needs_actions:
        changes.append(f"actions are {'now' if new.needs_actions else 'no longer'} needed")
        gates.add(ROBOT_STREAMS)
    return AmendmentImpact(
        changes=changes,
        requirements=keys,
        questions=[question.key for question in questions],
        gates=sorted(gates),
        criteria=sorted({key for question in questions for key in question.criteria}),
        texts=[row.place for row in spec_changes.between(old, new) if not row.is_substantial],
    )


def _change(old: Requirement | None, new: Requirement | None) -> str:
    if old is None or new is None:
        only = old or new
        assert only is not None
        return f"{only.label} ({only.limit}) was {'added' if new else 'removed'}"
    if old.question != new.question:
        asks = f"asks “{new.question}”" if new.question else "asks reviewers nothing"
        return f"{new.label} now {asks} ({new.limit}, {new.level})"
    if old.limit == new.limit:
        return f"{new.label} is now {new.level}"
    level = "" if old.level == new.level else f" and {new.level}"
    return f"{new.label} was {old.limit} and is now {new.limit}{level}"


Reach = AmendmentImpact
reach = impact
