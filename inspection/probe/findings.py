"""What a probe found for one candidate, as figures and in words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Literal, Self

from inspection.episodes import Json
from sheets.words import some

Verdict = Literal["helps", "no_clear_effect", "hurts"]
Cause = Literal["reversed", "rescaled", ""]
WORDS = {"helps": "Helps", "no_clear_effect": "No clear effect", "hurts": "Hurts"}
CAUSES = {"reversed": "looks reversed", "rescaled": "looks like another unit"}
MOST_COMPARISONS = 3


def percent(change: float) -> str:
    return f"{round(change * 100):+,}%".replace("-", "−").replace("+0%", "0%")


@dataclass(frozen=True)
class HarmedChannel:
    name: str
    #: In this channel's error, as a fraction.
    change: float
    cause: Cause = ""

    def __str__(self) -> str:
        remarks = filter(None, [percent(self.change), CAUSES.get(self.cause)])
        return f"{self.name} ({', '.join(remarks)})"


@dataclass(frozen=True)
class ProbeFinding:
    """`change` is that of the held-out action error, as a fraction, so lower is better.

    `low` and `high` are its 95% interval. All three are None where nothing could be trained.
    """

    name: str = ""
    change: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: Verdict = "no_clear_effect"
    #: Why the probe cannot tell. The verdict is then "no_clear_effect".
    abstained: str = ""
    #: Those behind a harm, the worst first.
    channels: list[HarmedChannel] = field(default_factory=list)
    episodes: int = 0
    #: How many of them it was trained on.
    sampled: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def words(self) -> str:
        return "Cannot tell" if self.abstained else WORDS[self.verdict]

    @property
    def figures(self) -> str:
        if self.abstained or self.change is None or self.low is None or self.high is None:
            return ""
        return f"{percent(self.change)} ({percent(self.low)} to {percent(self.high)})"

    @property
    def harm(self) -> str:
        names = [str(each) for each in self.channels]
        return f"The error grows most in {some(names)}." if names else ""

    @property
    def harms_one_channel(self) -> bool:
        """Whether it hurts although the error over all channels does not clearly rise."""
        return bool(self.channels) and (self.low or 0) <= 0

    @property
    def sentence(self) -> str:
        """Such as "Helps: held-out action error −47% (−58% to −33%)"."""
        if self.abstained:
            return f"{self.words}: {self.abstained}"
        found = f"{self.words}: held-out action error {self.figures}"
        if self.harms_one_channel:
            found += f", but {percent(self.channels[0].change)} in {self.channels[0].name}"
        return found

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, document: Json) -> Self:
        channels = [HarmedChannel(**each) for each in document["channels"]]
        return cls(**document | {"channels": channels})


def differing(findings: Sequence[ProbeFinding]) -> list[tuple[ProbeFinding, ProbeFinding]]:
    """The pairs whose intervals do not overlap, the better first. Verdicts can differ by luck."""
    told = [(f, f.low, f.high) for f in findings if f.low is not None and f.high is not None]
    told = [each for each in told if not each[0].abstained]
    return [(a, b) for a, _, high in told for b, low, _ in told if high < low]


def compared(findings: Sequence[ProbeFinding], kind: str = "") -> str:
    """Which of several are clearly worse than which, and that the rest is no difference."""
    told = [each for each in findings if not each.abstained]
    if len(told) < 2:
        return ""
    pairs = differing(told)
    # Those that are worse than the same others share a sentence.
    groups: dict[tuple[str, ...], list[str]] = {}
    for each in sorted(told, key=lambda each: -(each.change or 0)):
        if better := tuple(f"{kind} {a.name}".strip() for a, b in pairs if b is each):
            groups.setdefault(better, []).append(f"{kind} {each.name}".strip())
    sentences = [
        f"The error is clearly higher with {some(worse)} than with {some(better)}."
        for better, worse in list(groups.items())[:MOST_COMPARISONS]
    ]
    if not sentences:
        overall = " over all channels" * any(each.harms_one_channel for each in told)
        sentences.append(f"None is clearly better than another{overall}.")
    apart = {frozenset([a.name, b.name]) for a, b in pairs}
    # A harm in one channel has an interval of its own, so it is not put down to luck.
    if by_luck := [
        (a, b)
        for a, b in combinations(told, 2)
        if a.verdict != b.verdict
        and frozenset([a.name, b.name]) not in apart
        and not (a.harms_one_channel or b.harms_one_channel)
    ]:
        one, other = by_luck[0]
        sentences.append(
            f"“{one.words}” beside “{other.words}” is no difference where the intervals overlap."
        )
    return " ".join(sentences)
