"""The words by which a proposal is read. Each pattern is a regular expression that ignores case."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

Pattern = re.Pattern[str]


def pattern(source: str) -> Pattern:
    """It matches from the start of a word. A line break in the data may follow any `|`."""
    return re.compile(rf"(?<![a-z])(?:{re.sub(r'[|] +', '|', source.strip())})", re.IGNORECASE)


@dataclass(frozen=True)
class Unit:
    words: Pattern
    dimension: str
    scale: Fraction


@dataclass(frozen=True)
class Rule:
    """Gives a figure or a choice to the answer `key`. Without a key, the figure is no answer."""

    key: str = ""
    dimension: str = ""
    #: The option that it picks.
    value: str = ""
    #: All of these are in the figure's clause.
    says: tuple[Pattern, ...] = ()
    #: This is in the sentence or its heading.
    about: Pattern | None = None
    #: This is not in the clause.
    unless: Pattern | None = None
    #: This is not in the sentence or its heading.
    not_about: Pattern | None = None
    #: What a price may be for. "" is a lump sum.
    per: tuple[str, ...] = ()
    #: The qualifiers that leave the figure standing, such as `floor` for "at least".
    allows: tuple[str, ...] = ()
    #: It is tried only when no other rule fits.
    weak: bool = False

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        lists = {name: tuple(data[name]) for name in ("per", "allows") if name in data}
        ones = {n: pattern(data[n]) for n in ("about", "unless", "not_about") if n in data}
        return cls(**data | lists | ones | {"says": tuple(map(pattern, data.get("says", ())))})

    def fits(self, clause: str, surroundings: str) -> bool:
        return (
            all(words.search(clause) for words in self.says)
            and not (self.about and not self.about.search(surroundings))
            and not (self.unless and self.unless.search(clause))
            and not (self.not_about and self.not_about.search(surroundings))
        )


@dataclass(frozen=True)
class Vocabulary:
    numbers: dict[str, int]
    currencies: dict[str, Pattern]
    rewrites: list[tuple[Pattern, str]]
    units: list[Unit]
    bases: dict[str, Pattern]
    words: dict[str, Pattern]
    figures: list[Rule]
    choices: list[Rule]
    lists: dict[str, dict[str, Pattern]]

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        def patterns(named: dict[str, str]) -> dict[str, Pattern]:
            return {name: pattern(source) for name, source in named.items()}

        return cls(
            numbers=data["numbers"],
            currencies=patterns(data["currencies"]),
            rewrites=[(pattern(old), new) for old, new in data["rewrites"]],
            units=[
                Unit(pattern(f"(?:{words})(?![a-z])"), dimension, Fraction(scale))
                for words, dimension, scale in data["units"]
            ],
            bases=patterns(data["bases"]),
            words=patterns(data["words"]),
            figures=[Rule.from_data(rule) for rule in data["figures"]],
            choices=[Rule.from_data(rule) for rule in data["choices"]],
            lists={key: patterns(options) for key, options in data["lists"].items()},
        )

    def has(self, name: str, text: str) -> bool:
        return bool(self.words[name].search(text))
