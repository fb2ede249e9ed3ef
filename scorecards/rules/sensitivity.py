"""Whether the winner holds under other weights, or other marks."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction

from core.documents import Document, Number
from scorecards.rules import totals
from scorecards.rules.rubric import TOP, Rubric
from scorecards.rules.totals import Marks, Weights


class WeightFlip(Document):
    """The weight at which a rival draws level, with the others scaled in proportion."""

    criterion: str
    name: str
    weight: Number
    ties_at: Number
    winner: str
    rival: str


def qualified(rubric: Rubric, offers: Mapping[str, Marks]) -> dict[str, Marks]:
    return {name: marks for name, marks in offers.items() if not totals.knock_outs(rubric, marks)}


def winners(weights: Weights, offers: Mapping[str, Marks]) -> list[str]:
    """By name; several on a tie. Only the proportions of the weights matter."""
    ranks = totals.ranks({name: totals.total(weights, marks) for name, marks in offers.items()})
    return sorted(name for name, rank in ranks.items() if rank == 1)


def scaled_total(weights: Weights, marks: Marks) -> Decimal:
    """The total under weights that need not add up to 100."""
    share = Fraction(totals.total(weights, marks)) / Fraction(sum(weights.values()))
    return totals.rounded(100 * share)


def smallest_flip(rubric: Rubric, offers: Mapping[str, Marks]) -> WeightFlip | None:
    """None if the top is tied already, or no change to one weight lets a rival draw level."""
    top = winners(rubric.weights, offers)
    if len(top) != 1:
        return None
    flips = [
        flip
        for rival in sorted(offers)
        if rival != top[0]
        for flip in _flips(rubric, offers, top[0], rival)
    ]
    return min(flips, key=lambda pair: pair[0])[1] if flips else None


def _flips(
    rubric: Rubric, offers: Mapping[str, Marks], winner: str, rival: str
) -> Iterator[tuple[Fraction, WeightFlip]]:
    ahead, behind = offers[winner], offers[rival]
    lead = Fraction(totals.total(rubric.weights, ahead) - totals.total(rubric.weights, behind))
    for item in rubric.scored:
        weight = Fraction(item.weight)
        if weight == 100:
            continue
        # The lead that a point of weight gives here, and spread over all the other criteria.
        here = Fraction(ahead[item.key] - behind[item.key], TOP)
        elsewhere = (lead - weight * here) / (100 - weight)
        if here != elsewhere and 0 <= (level := 100 * elsewhere / (elsewhere - here)) <= 100:
            flip = WeightFlip(
                criterion=item.key,
                name=item.name,
                weight=item.weight,
                ties_at=totals.rounded(level),
                winner=winner,
                rival=rival,
            )
            yield abs(level - weight), flip
