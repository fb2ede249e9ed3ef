"""The ranking with what tests it: other weights, and each scorer alone. None of it is stored."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from core.documents import Document, Number
from core.errors import DomainError
from scorecards.rules import record, sensitivity, totals
from scorecards.rules.marks import ScorerAgreement
from scorecards.rules.record import ScoredOffer
from scorecards.rules.rubric import Rubric
from scorecards.rules.sensitivity import WeightFlip


class OtherWinner(Document):
    #: The scorer, or the preset.
    by: str
    #: Several on a tie; none if every offer is knocked out.
    winners: list[str]
    holds: bool
    #: Offers left out, because this scorer did not mark them in full.
    without: list[str] = []


class RankingReport(Document):
    offers: list[ScoredOffer]
    #: True while an offer in the running has no confirmed marks.
    provisional: bool
    winners: list[str]
    flip: WeightFlip | None
    by_scorer: list[OtherWinner]
    by_preset: list[OtherWinner]
    agreement: ScorerAgreement | None


class WhatIfLine(Document):
    offer: int
    vendor: str
    total: Number
    rank: int
    tied: bool
    locked_total: Number | None
    locked_rank: int | None


def report(
    rubric: Rubric, offers: Sequence[ScoredOffer], presets: Iterable[Rubric], *, provisional: bool
) -> RankingReport:
    ranked = {item.vendor: item.marks for item in offers if item.rank}
    top = sensitivity.winners(rubric.weights, ranked)
    by_preset = []
    for preset in presets:
        # A preset has no weight to give to a criterion of the team's own.
        if ranked and rubric.weights.keys() <= preset.weights.keys():
            won = sensitivity.winners({key: preset.weights[key] for key in rubric.weights}, ranked)
            by_preset.append(OtherWinner(by=preset.title, winners=won, holds=won == top))
    return RankingReport(
        offers=list(offers),
        provisional=provisional,
        winners=top,
        flip=record.flip_of(rubric, offers),
        by_scorer=_by_scorer(rubric, [o for o in offers if o.lines and not o.excluded], top),
        by_preset=by_preset,
        agreement=record.agreement_of(offers),
    )


def _by_scorer(rubric: Rubric, offers: list[ScoredOffer], top: list[str]) -> list[OtherWinner]:
    """Knock-outs follow the scorer's own marks too."""
    own: dict[str, dict[str, dict[str, int]]] = {}
    for offer in offers:
        for line in offer.lines:
            for item in line.given:
                own.setdefault(item.scorer, {}).setdefault(offer.vendor, {})[line.criterion] = (
                    item.mark
                )
    found = []
    for scorer, given in sorted(own.items()):
        whole = {name: marks for name, marks in given.items() if len(marks) == len(rubric.weights)}
        if whole:
            won = sensitivity.winners(rubric.weights, sensitivity.qualified(rubric, whole))
            without = sorted(offer.vendor for offer in offers if offer.vendor not in whole)
            found.append(OtherWinner(by=scorer, winners=won, holds=won == top, without=without))
    return found


def what_if(
    rubric: Rubric, offers: Sequence[ScoredOffer], changed: Mapping[str, Decimal]
) -> list[WhatIfLine]:
    """The ranked offers under other weights, which are scaled to 100. Knock-outs stand."""
    if unknown := changed.keys() - rubric.weights.keys():
        raise DomainError(f"The rubric has no criterion “{min(unknown)}”.")
    weights = rubric.weights | dict(changed)
    if not any(weights.values()):
        raise DomainError("Give a criterion some weight.")
    ranked = [item for item in offers if item.rank]
    ranks = totals.ranks({item.offer: totals.total(weights, item.marks) for item in ranked})
    places = Counter(ranks.values())
    lines = [
        WhatIfLine(
            offer=item.offer,
            vendor=item.vendor,
            total=sensitivity.scaled_total(weights, item.marks),
            rank=ranks[item.offer],
            tied=places[ranks[item.offer]] > 1,
            locked_total=item.total,
            locked_rank=item.rank,
        )
        for item in ranked
    ]
    return sorted(lines, key=lambda line: (line.rank, line.vendor))
