"""The scoring section of a record, and how a verifier recomputes it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Literal

from core import canonical
from core.documents import Document, Number
from scorecards.rules import marks, sensitivity, totals
from scorecards.rules.marks import Mark, ScorerAgreement
from scorecards.rules.rubric import Level, Rubric
from scorecards.rules.sensitivity import WeightFlip


class BlindMark(Document):
    scorer: str
    mark: Level
    note: str


class AgreedLine(Document):
    """One criterion of one offer."""

    criterion: str
    name: str
    given: list[BlindMark]
    agreed: Level
    contribution: Number
    flags: list[str]
    #: For the team.
    reason: str
    #: Meant for the vendor.
    comment: str
    #: The third person, if they settled a deadlock on it.
    ruled_by: str


class ScoredOffer(Document):
    offer: int
    vendor: str
    #: Empty, and `total` None, until the marks are confirmed. `pending` then says why.
    lines: list[AgreedLine]
    total: Number | None
    pending: str
    #: None for an offer that is disqualified or has no total.
    rank: int | None
    tied: bool
    #: Causes in words: marks under a knock-out, and what ended the offer elsewhere.
    knock_outs: list[str]
    excluded: list[str]
    confirmed_by: list[str]
    shortlisted: bool

    @property
    def disqualified(self) -> list[str]:
        return self.excluded + self.knock_outs

    @property
    def marks(self) -> dict[str, int]:
        return {line.criterion: line.agreed for line in self.lines}

    @property
    def stacked(self) -> list[tuple[Decimal, AgreedLine]]:
        """Each line, after the points of those before it: where it starts in a bar."""
        starts = accumulate((line.contribution for line in self.lines), initial=Decimal(0))
        return list(zip(starts, self.lines, strict=False))

    @property
    def comments(self) -> list[tuple[str, str]]:
        """What the vendor may be told, by the name of the criterion."""
        return [(line.name, line.comment) for line in self.lines if line.comment]


class OpenedScorecard(Document):
    """With the salt, so that it can be checked against its commitment in the audit chain."""

    round: int
    offer: int
    vendor: str
    scorer: str
    #: A recused scorer's marks are history, and do not count.
    recused: bool
    marks: dict[str, Mark]
    salt: str
    commitment: str


class ScoringSection(Document):
    version: Literal[1] = 1
    #: None where the approach has no scoring, or the criteria are not locked.
    rubric: Rubric | None = None
    rubric_hash: str = ""
    #: The ranked first, best first; then the disqualified; then those without a total.
    offers: list[ScoredOffer] = []
    flip: WeightFlip | None = None
    agreement: ScorerAgreement | None = None
    scorecards: list[OpenedScorecard] = []
    #: Sentences to print: conflicts of interest, replacements, dropped offers and deadlocks.
    events: list[str] = []


def flip_of(rubric: Rubric, offers: Sequence[ScoredOffer]) -> WeightFlip | None:
    return sensitivity.smallest_flip(rubric, {o.vendor: o.marks for o in offers if o.rank})


def agreement_of(offers: Sequence[ScoredOffer]) -> ScorerAgreement | None:
    return marks.agreement([x.mark for x in line.given] for o in offers for line in o.lines)


def faults(section: ScoringSection) -> list[str]:
    """Each stated result that does not follow from the section's own inputs."""
    rubric = section.rubric
    if rubric is None:
        return ["Offers are scored without a rubric."] if section.offers else []
    found = rubric.gaps()
    if canonical.digest(rubric) != section.rubric_hash:
        found.append("The rubric is not the one that was locked.")
    cards = defaultdict(list)
    for card in section.scorecards:
        cards[card.offer].append(card)
    for offer in section.offers:
        own = _offer_faults(rubric, offer, cards[offer.offer])
        found += [f"{offer.vendor}: {fault}" for fault in own]
    for card in section.scorecards:
        if canonical.commitment(card.marks, card.salt) != card.commitment:
            found.append(f"{card.vendor}: the marks of {card.scorer} are not those submitted.")
    if found:
        return found
    running = {
        o.offer: o.total for o in section.offers if o.total is not None and not o.disqualified
    }
    ranks = totals.ranks(running)
    places = Counter(ranks.values())
    for offer in section.offers:
        rank = ranks.get(offer.offer)
        if (offer.rank, offer.tied) != (rank, places[rank or 0] > 1):
            found.append(f"{offer.vendor}: the rank does not follow from the totals.")
    if not found and section.flip != flip_of(rubric, section.offers):
        found.append("The weight that changes the winner does not follow from the marks.")
    if section.agreement != agreement_of(section.offers):
        found.append("The scorers' agreement does not follow from their marks.")
    return found


def _offer_faults(
    rubric: Rubric, offer: ScoredOffer, cards: list[OpenedScorecard]
) -> Iterator[str]:
    if offer.total is None and not offer.lines:
        return
    if [line.criterion for line in offer.lines] != list(rubric.weights):
        yield "the marks do not cover the rubric."
        return
    parts = totals.contributions(rubric.weights, offer.marks)
    if offer.total != sum(parts.values()) or any(
        line.contribution != parts[line.criterion] for line in offer.lines
    ):
        yield "the total does not follow from the marks."
    if offer.knock_outs != totals.knock_outs(rubric, offer.marks):
        yield "the knock-outs do not follow from the marks."
    submitted = {
        (card.scorer, key, given.mark)
        for card in cards
        if not card.recused
        for key, given in card.marks.items()
    }
    for criterion, line in zip(rubric.scored, offer.lines, strict=True):
        if len(line.given) < 2 or not submitted.issuperset(
            (item.scorer, line.criterion, item.mark) for item in line.given
        ):
            yield f"{line.name} does not rest on two submitted marks."
        elif not line.reason and marks.needs_reason(
            criterion, [item.mark for item in line.given], line.agreed
        ):
            yield f"the agreed mark on {line.name} lacks its reason."
