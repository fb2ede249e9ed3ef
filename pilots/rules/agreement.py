"""How far reviewers agree with each other, and with known answers."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from itertools import combinations

from core.documents import Document, Number
from pilots.rules import statistics
from pilots.rules.evidence import Count
from pilots.rules.review_plan import ReviewAnswer
from pilots.rules.tables import folded

#: Gold items in each point of the chart of a reviewer's accuracy over time.
STRETCH = 10
MOST_STRETCHES = 12


class Agreement(Document):
    episodes: int
    pairs: Count
    #: None where everybody always said the same thing, which chance alone would explain.
    kappa: Number | None

    @property
    def raw(self) -> Decimal:
        return Decimal(self.pairs.hits) / self.pairs.total

    def meets(self, target: Decimal) -> bool:
        return self.pairs.hits >= target * self.pairs.total

    def clears(self, target: Decimal) -> bool:
        """Whether the whole interval meets it. Episodes are counted: pairs are not independent."""
        return statistics.wilson(float(self.raw) * self.episodes, self.episodes)[0] >= target


def between_reviewers(episodes: Iterable[Sequence[Hashable]]) -> Agreement | None:
    """Over every pair of passes. Each episode's are listed in one fixed order of reviewers.

    With two reviewers, kappa is Cohen's.
    """
    compared = [passes for passes in episodes if len(passes) > 1]
    pairs = [pair for passes in compared for pair in combinations(passes, 2)]
    if not pairs:
        return None
    hits = sum(first == second for first, second in pairs)
    kappa = statistics.cohens_kappa(Counter(pairs))
    return Agreement(
        episodes=len(compared),
        pairs=Count(hits=hits, total=len(pairs)),
        kappa=None if kappa is None else round(Decimal(kappa.numerator) / kappa.denominator, 6),
    )


def substance(answer: ReviewAnswer) -> tuple[bool | None, str]:
    """Two people who reject an episode for different reasons still agree."""
    return answer.usable, folded(answer.label)


def _with_replies(answer: ReviewAnswer) -> Hashable:
    return substance(answer), frozenset(answer.questions.items())


def unanimous(answers: Iterable[ReviewAnswer]) -> bool:
    return len(set(map(_with_replies, answers))) == 1


class Accuracy(Document):
    """One reviewer on the gold items."""

    #: Oldest first.
    stretches: tuple[Count, ...] = ()

    @classmethod
    def from_answers(cls, right: Sequence[bool]) -> "Accuracy":
        step = max(STRETCH, -(-len(right) // MOST_STRETCHES))
        # Cut from the end, so that the latest stretch is always a whole one.
        parts = [right[max(end - step, 0) : end] for end in range(len(right), 0, -step)]
        return cls(stretches=tuple(Count(hits=sum(p), total=len(p)) for p in reversed(parts)))

    of = from_answers

    @property
    def hits(self) -> int:
        return sum(each.hits for each in self.stretches)

    @property
    def total(self) -> int:
        return sum(each.total for each in self.stretches)

    @property
    def share(self) -> Decimal | None:
        return Decimal(self.hits) / self.total if self.total else None

    @property
    def weight(self) -> Decimal:
        """Their vote's weight: 0.5 at first, approaching their accuracy on gold items."""
        return Decimal(self.hits + 1) / (self.total + 2)

    @property
    def drifts(self) -> bool:
        """Whether the latest stretch is worse than those before it by more than chance."""
        if len(self.stretches) < 2:
            return False
        last = self.stretches[-1]
        before = (self.hits - last.hits, self.total - last.total)
        return statistics.newcombe(last.hits, last.total, *before)[1] < 0


def weighted_vote(votes: Sequence[tuple[ReviewAnswer, Decimal]]) -> ReviewAnswer | None:
    """The answer with the most weight behind it; None for a tie."""
    totals: dict[Hashable, Decimal] = {}
    for answer, weight in votes:
        totals[_with_replies(answer)] = totals.get(_with_replies(answer), Decimal(0)) + weight
    best = [key for key, total in totals.items() if total == max(totals.values())]
    return next(a for a, _ in votes if _with_replies(a) == best[0]) if len(best) == 1 else None


of = between_reviewers
