"""The acceptance spec: typed requirements under headings with free text."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from core.documents import Document, Number, plain

Key = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,59}$")]
Label = Annotated[str, Field(min_length=1, max_length=200)]
#: A draft may leave it blank; `Spec.gaps` finds that before publishing.
DraftLabel = Annotated[str, Field(max_length=200)]
MAX_SECTIONS = 50
MAX_REQUIREMENTS = 200
#: Each is answered for every sampled episode, and has a key on the keyboard.
MAX_QUESTIONS = 10
#: Short enough to head a sheet's column.
MAX_QUESTION_LENGTH = 180
#: Keeps a question's figure apart from those that Tengate measures under other keys.
QUESTION_PREFIX = "review_"


def require_distinct(keys: Iterable[str], what: str) -> None:
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        raise ValueError(f"More than one {what} has the key “{repeated[0]}”.")


class Comparison(StrEnum):
    AT_LEAST = "at_least"
    AT_MOST = "at_most"
    EXACTLY = "exactly"
    ONE_OF = "one_of"
    ALL_OF = "all_of"

    @property
    def label(self) -> str:
        return self.replace("_", " ")

    @property
    def is_numeric(self) -> bool:
        return self not in (Comparison.ONE_OF, Comparison.ALL_OF)


QUESTION_COMPARISONS = (Comparison.AT_LEAST, Comparison.AT_MOST)


class Level(StrEnum):
    REQUIRED = "required"
    PREFERRED = "preferred"

    @property
    def label(self) -> str:
        return self.capitalize()


class Requirement(Document):
    """One limit. Claims, measurements and contract terms find it by `key`."""

    key: Key
    label: DraftLabel
    comparison: Comparison
    #: For the numeric comparisons. A percentage is 85 with the unit "%".
    value: Number | None = None
    unit: Annotated[str, Field(max_length=30)] = ""
    #: For `one_of` and `all_of`.
    options: list[Label] = []
    level: Level = Level.REQUIRED
    verified_by: str = ""
    #: Put to reviewers for each sampled episode. The limit is on the share that they answer yes.
    question: Annotated[str, Field(max_length=MAX_QUESTION_LENGTH)] | None = None

    @field_validator("question")
    @classmethod
    def _on_one_line(cls, question: str | None) -> str | None:
        return question and " ".join(question.split())

    @model_validator(mode="after")
    def _question_has_a_share(self) -> Self:
        if self.question is None:
            return self
        if self.comparison not in QUESTION_COMPARISONS or self.unit != "%":
            raise ValueError(
                f"“{self.label}” is a question for reviewers, so its limit is at least or at most "
                "a share of episodes, with the unit %."
            )
        if not self.key.startswith(QUESTION_PREFIX):
            raise ValueError(f"The key of a question for reviewers starts with {QUESTION_PREFIX}.")
        return self

    @model_validator(mode="after")
    def _limit_suits_comparison(self) -> Self:
        if self.comparison.is_numeric and self.options:
            raise ValueError(f"“{self.label}” takes a number, not options.")
        if not self.comparison.is_numeric and self.value is not None:
            raise ValueError(f"“{self.label}” takes options, not a number.")
        if self.unit == "%" and self.value is not None and not 0 <= self.value <= 100:
            raise ValueError(f"“{self.label}” needs a percentage from 0 to 100.")
        return self

    @property
    def has_limit(self) -> bool:
        return self.value is not None or bool(self.options)

    @property
    def limit(self) -> str:
        """In words: "at most 10 ms"."""
        if not self.has_limit:
            return "not set"
        if self.value is None:
            prefix = "" if len(self.options) == 1 else f"{self.comparison.label}: "
            return prefix + ", ".join(self.options)
        return f"{self.comparison.label} {with_unit(plain(self.value), self.unit)}"

    @property
    def verification(self) -> str:
        """How it is verified, with any question in full."""
        if not self.question:
            return self.verified_by
        asked = f"Share of yes answers to “{self.question}”"
        return f"{self.verified_by.removesuffix('.')}. {asked}" if self.verified_by else asked


def questions_of(requirements: Iterable[Requirement]) -> list[str]:
    """Answers are stored under these words, so a reworded question never inherits any."""
    return list(dict.fromkeys(item.question for item in requirements if item.question))


def with_unit(number: str, unit: str) -> str:
    whole, point, fraction = number.partition(".")
    sign = "−" if whole.startswith("-") else ""
    figure = f"{sign}{abs(int(whole)):,}{point}{fraction}"
    return figure + unit if unit in ("", "%") else f"{figure}\N{NO-BREAK SPACE}{unit}"


class Section(Document):
    heading: DraftLabel
    #: Markdown.
    text: str = ""
    requirements: list[Requirement] = []


class Spec(Document):
    format: Literal["tengate-spec/1"] = "tengate-spec/1"
    title: DraftLabel
    summary: str = ""
    #: Decides whether gate 3 may go unclaimed.
    needs_actions: bool = True
    sections: Annotated[list[Section], Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _looks_like_a_spec(cls, data: object) -> object:
        if not isinstance(data, Spec) and not (isinstance(data, dict) and "sections" in data):
            raise ValueError("This is not a spec: it has no “sections”.")
        return data

    @model_validator(mode="after")
    def _keys_are_distinct(self) -> Self:
        require_distinct((requirement.key for requirement in self.requirements), "requirement")
        return self

    @model_validator(mode="after")
    def _fits_the_editor(self) -> Self:
        if len(self.sections) > MAX_SECTIONS or len(self.requirements) > MAX_REQUIREMENTS:
            raise ValueError(
                f"A spec holds up to {MAX_SECTIONS} sections and {MAX_REQUIREMENTS} requirements."
            )
        if sum(item.question is not None for item in self.requirements) > MAX_QUESTIONS:
            raise ValueError(f"A spec puts up to {MAX_QUESTIONS} questions to reviewers.")
        return self

    @property
    def requirements(self) -> list[Requirement]:
        return [requirement for section in self.sections for requirement in section.requirements]

    def requirement(self, key: str) -> Requirement | None:
        return next((item for item in self.requirements if item.key == key), None)

    def gaps(self) -> list[str]:
        """What a draft may lack, and a published version may not."""
        gaps = [] if self.title else ["The spec has no title."]
        for number, section in enumerate(self.sections, start=1):
            place = f"“{section.heading}”" if section.heading else f"section {number}"
            if not section.heading:
                gaps.append(f"Section {number} has no heading.")
            for item in section.requirements:
                if not item.label:
                    gaps.append(f"A requirement in {place} has no name.")
                elif not item.has_limit:
                    gaps.append(f"“{item.label}” has no limit.")
                elif item.question == "":
                    gaps.append(f"“{item.label}” has no question for reviewers.")
        return gaps


def changed_requirements(old: Spec, new: Spec) -> list[str]:
    """Keys of the requirements added, removed, or given a new limit, level or question."""

    def substance(spec: Spec) -> dict[str, object]:
        return {
            r.key: (r.comparison, r.value, r.unit, set(r.options), r.level, r.question)
            for r in spec.requirements
        }

    before, after = substance(old), substance(new)
    return [key for key in after | before if before.get(key) != after.get(key)]
