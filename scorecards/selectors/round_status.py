"""Who is in a round and who has finished. While it is blind, that is all that anybody learns."""

from dataclasses import dataclass

from core.models import User
from procurement.models import Offer
from scorecards.models import Round


@dataclass(frozen=True)
class ScorerStatus:
    scorer: User
    #: Those that they mark, or marked.
    offers: list[Offer]
    submitted: bool
    #: Those that they are recused from, and not yet replaced on.
    recused: list[Offer]
    deputies: list[User]


@dataclass(frozen=True)
class RoundStatus:
    round: Round
    offers: list[Offer]
    seats: list[ScorerStatus]

    @property
    def is_running(self) -> bool:
        return self.round.is_blind and bool(self.offers)

    @property
    def awaited(self) -> list[User]:
        return [seat.scorer for seat in self.seats if seat.offers and not seat.submitted]


def status(round: Round) -> RoundStatus:
    cards = [card for card in round.scorecards.all() if card.is_active]
    seats = []
    for scorer in dict.fromkeys(card.scorer for card in cards):
        theirs = [card for card in cards if card.scorer == scorer]
        counting = [card for card in theirs if card.counts]
        seats.append(
            ScorerStatus(
                scorer=scorer,
                offers=[card.offer for card in counting],
                submitted=bool(counting) and all(card.is_submitted for card in counting),
                recused=[card.offer for card in theirs if card.recused],
                deputies=list(dict.fromkeys(card.deputy for card in counting if card.deputy)),
            )
        )
    return RoundStatus(round, list(dict.fromkeys(card.offer for card in cards)), seats)
