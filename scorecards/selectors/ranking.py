"""Each offer's total, rank and comments, as the pages, the API and the decision read them."""

from collections import Counter
from collections.abc import Sequence

from procurement.models import Purchase
from scorecards.rules import report as reports
from scorecards.rules import totals
from scorecards.rules.record import AgreedLine, BlindMark, ScoredOffer
from scorecards.rules.report import RankingReport
from scorecards.rules.rubric import Rubric
from scorecards.selectors import presets, results
from scorecards.selectors.results import PREFETCH, Result, State

__all__ = ["PREFETCH", "ranked", "report", "scored_offers"]


def scored_offers(purchase: Purchase) -> list[ScoredOffer]:
    """The ranked first, best first; then the disqualified; then those without a total."""
    return ranked(results.of_purchase(purchase))


def report(purchase: Purchase, rubric: Rubric, *, is_loaded: bool = False) -> RankingReport:
    """The ranking, and whether its winner holds."""
    found = results.of_purchase(purchase if is_loaded else results.loaded(purchase))
    provisional = any(result.is_due for result in found)
    return reports.report(
        rubric, ranked(found), presets.rubrics().values(), provisional=provisional
    )


def ranked(found: Sequence[Result]) -> list[ScoredOffer]:
    offers = [_scored(result) for result in found]
    ranks = totals.ranks(
        {o.offer: o.total for o in offers if o.total is not None and not o.disqualified}
    )
    places = Counter(ranks.values())
    offers = [
        o.model_copy(update={"rank": rank, "tied": places[rank] > 1})
        if (rank := ranks.get(o.offer))
        else o
        for o in offers
    ]
    return sorted(offers, key=lambda o: (not o.rank, not o.disqualified, -(o.total or 0), o.vendor))


def _scored(result: Result) -> ScoredOffer:
    confirmed = result.state == State.CONFIRMED
    marks = {x.criterion.key: x.agreed for x in result.lines if confirmed and x.agreed is not None}
    parts = totals.contributions(result.rubric.weights, marks)
    lines = [
        AgreedLine(
            criterion=key,
            name=line.criterion.name,
            given=[
                BlindMark(scorer=str(x.card.scorer), mark=x.mark, note=x.note) for x in line.given
            ],
            agreed=marks[key],
            contribution=parts[key],
            flags=line.flags,
            reason=line.reason,
            comment=line.comment,
            ruled_by=str(line.ruled_by or ""),
        )
        for line in result.lines
        if (key := line.criterion.key) in marks
    ]
    return ScoredOffer(
        offer=result.offer.pk,
        vendor=str(result.offer),
        lines=lines,
        total=totals.total(result.rubric.weights, marks) if confirmed else None,
        pending=result.pending,
        rank=None,
        tied=False,
        knock_outs=totals.knock_outs(result.rubric, marks),
        excluded=result.excluded,
        confirmed_by=[str(person) for person in result.confirmed_by if confirmed],
        shortlisted=result.offer.shortlisted,
    )
