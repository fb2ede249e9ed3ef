"""Changes to a bank of questions."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from decimal import Decimal

from core import canonical
from core.errors import DomainError
from procurement.rules import limits
from procurement.rules.questions import Bank, Kind, Part, Question
from procurement.rules.spec import Comparison, Requirement, Spec

OTHER = "Something else"


def new_key(words: str, taken: Collection[str]) -> str:
    """Prefixed, so that it cannot be a key to which Tengate gives a meaning."""
    stem = "_".join(["own", *re.findall(r"[a-z0-9]+", words.lower())])
    # Different words must not share a key, or their banks could not be asked together.
    if len(stem) > 50 or not words.isascii():
        stem = f"{stem[:40]}_{canonical.hash_text(words)[:8]}"
    keys = (stem if n == 1 else f"{stem}_{n}" for n in range(1, len(taken) + 2))
    return next(key for key in keys if key not in taken)


def with_questions(bank: Bank, questions: Iterable[Question]) -> Bank:
    if not (kept := list(questions)):
        raise DomainError("Keep at least one question.")
    return Bank.parse({**dict(bank), "questions": kept})


def put(bank: Bank, question: Question) -> Bank:
    """Replace the question that has the same key, or add it at the end."""
    questions = {item.key: item for item in bank.questions} | {question.key: question}
    return with_questions(bank, questions.values())


def move_up(bank: Bank, key: str) -> Bank:
    questions = list(bank.questions)
    if at := next((at for at, item in enumerate(questions) if item.key == key), 0):
        questions.insert(at - 1, questions.pop(at))
    return with_questions(bank, questions)


def unasked(spec: Spec, bank: Bank) -> list[Requirement]:
    """The requirements for which no vendor would make a claim."""
    asked = {part.requirement for part in bank.parts}
    return [
        item
        for item in spec.requirements
        if item.key not in asked and item.label and item.has_limit
    ]


def question_for(requirement: Requirement, bank: Bank) -> Question:
    shape: dict[str, object]
    if not requirement.comparison.is_numeric:
        one = requirement.comparison == Comparison.ONE_OF
        options = _not_among([], [*requirement.options, OTHER])
        shape = {"kind": Kind.CHOICE if one else Kind.CHOICES, "options": options}
    elif requirement.unit == "%":
        shape = {"kind": Kind.PERCENTAGE}
    else:
        shape = {"kind": Kind.NUMBER, "unit": requirement.unit}
    label = requirement.label
    key = new_key(label, {item.key for item in bank.questions} | {part.key for part in bank.parts})
    return Question(
        key=key,
        title=label,
        text=f"Our spec sets a limit for “{label}”. What will you commit to?",
        parts=[Part.parse({"key": key, "label": label, "requirement": requirement.key, **shape})],
    )


def asking_for(bank: Bank, requirements: Iterable[Requirement]) -> Bank:
    for requirement in requirements:
        bank = put(bank, question_for(requirement, bank))
    return bank


def with_options_of(spec: Spec, bank: Bank, standard: Collection[str]) -> Bank:
    """The bank in which a vendor can pick every option that the spec names.

    `standard` are the keys of the standard fields, whose single choices keep their options.
    """

    def widened(part: Part) -> Part:
        wanted = spec.requirement(part.requirement)
        if not (wanted and part.options) or (part.kind == Kind.CHOICE and part.key in standard):
            return part
        last = [item for item in part.options[-1:] if item == OTHER or item in part.flags]
        first = [item for item in part.options if item not in last]
        options = [*first, *_not_among(part.options, wanted.options), *last]
        return part.model_copy(update={"options": options})

    return _with_parts(bank, widened)


def without_claims_unfit_for(requirements: Iterable[Requirement], bank: Bank) -> Bank:
    """Unlink each field whose answers cannot be compared with its limit, such as kg with %."""
    by_key = {item.key: item for item in requirements}

    def checked(part: Part) -> Part:
        wanted = by_key.get(part.requirement)
        if not (wanted and wanted.has_limit):
            return part
        example = Decimal(1) if part.kind.is_numeric else [OTHER]
        if limits.meets(wanted, example, part.claim_unit) is None:
            return part.model_copy(update={"requirement": ""})
        return part

    return _with_parts(bank, checked)


def _with_parts(bank: Bank, change: Callable[[Part], Part]) -> Bank:
    questions = (
        item.model_copy(update={"parts": [change(part) for part in item.parts]})
        for item in bank.questions
    )
    return with_questions(bank, questions)


def _not_among(known: Iterable[str], options: Iterable[str]) -> list[str]:
    """Each once, whatever its case."""
    seen, new = {option.casefold() for option in known}, []
    for option in options:
        if option.casefold() not in seen:
            seen.add(option.casefold())
            new.append(option)
    return new


def require_standard(parts: Sequence[Part], standard: Mapping[str, Part]) -> None:
    """Costs, flags and the checklist read standard fields by key, so those keep their meaning."""
    for part in parts:
        if (known := standard.get(part.key)) and _meaning(part) != _meaning(known):
            raise DomainError(
                f"“{part.label}” has the key of the standard field “{known.label}”, so it must "
                "keep that field's kind, unit and options. To ask something else, clear its key."
            )


def _meaning(part: Part) -> tuple[object, ...]:
    return part.kind, part.unit, set(part.options) if part.kind == Kind.CHOICE else None
