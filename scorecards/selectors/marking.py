"""A scorer's own scorecards, laid out for marking. They come from `access.own_scorecards`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from core.db.prefetching import prefetch
from procurement.models import Offer
from procurement.rules.cost import Cost
from procurement.selectors import costs, offer_eligibility
from scorecards.models import Scorecard
from scorecards.rules import marks, totals
from scorecards.rules.marks import Mark
from scorecards.rules.rubric import PRICE, Criterion, Rubric
from scorecards.rules.suggestions import SuggestedLevel
from scorecards.selectors import mark_evidence
from scorecards.selectors.suggested_levels import suggested_level

BLANK = Mark()


@dataclass(frozen=True)
class Cell:
    card: Scorecard
    criterion: Criterion
    given: Mark
    #: What stops it from being submitted.
    lack: str

    @property
    def offer(self) -> Offer:
        return self.card.offer

    @property
    def knocks_out(self) -> bool:
        return self.given.mark is not None and self.criterion.knocks_out(self.given.mark)

    @property
    def suggestion(self) -> SuggestedLevel | None:
        return suggested_level(self.offer, self.criterion)

    @property
    def name(self) -> str:
        """In forms and errors. No name that a person typed is part of it."""
        return f"{self.card.offer_id}.{self.criterion.key}"


@dataclass(frozen=True)
class Sheet:
    card: Scorecard
    rubric: Rubric
    cells: list[Cell]
    #: By offer, for all the sheets at once. Most readers never ask.
    _costs: Callable[[], dict[int, Cost]]

    @property
    def marks(self) -> dict[str, int]:
        return {c.criterion.key: c.given.mark for c in self.cells if c.given.mark is not None}

    @property
    def total(self) -> Decimal:
        return totals.total({c.criterion.key: c.criterion.weight for c in self.cells}, self.marks)

    @property
    def out_of(self) -> Decimal:
        return sum((cell.criterion.weight for cell in self.cells), Decimal(0))

    @property
    def suggested_price_mark(self) -> int | None:
        if not self.rubric.criterion(PRICE):
            return None
        return mark_evidence.price_mark(self.rubric, self._costs()[self.card.offer_id])

    @property
    def done(self) -> int:
        return sum(not cell.lack for cell in self.cells)

    @property
    def overtaken(self) -> list[str]:
        """Names of the criteria whose spec, rubric or answers changed since the round began."""
        keys = offer_eligibility.reopened_criteria(
            self.card.offer, since=self.card.round.started_at
        )
        return [cell.criterion.name for cell in self.cells if cell.criterion.key in keys]


def sheets(cards: Iterable[Scorecard], rubric: Rubric) -> list[Sheet]:
    cards = list(cards)

    @cache
    def all_costs() -> dict[int, Cost]:
        offers = prefetch((card.offer for card in cards), *costs.OFFER_PREFETCH)
        prefetch((offer.purchase for offer in offers[:1]), *costs.PURCHASE_PREFETCH)
        return {offer.pk: costs.offer_costing(offer).cost for offer in offers}

    return [Sheet(card, rubric, _cells(card, rubric), all_costs) for card in cards]


def revision(cards: Iterable[Scorecard]) -> int:
    """Each part only grows, so the sum changes whenever any of them does."""
    return sum(card.revision for card in cards)


def _cells(card: Scorecard, rubric: Rubric) -> list[Cell]:
    own, cells = card.own_marks, []
    for criterion in rubric.scored:
        if criterion.key in (own if card.is_submitted else card.criteria):
            given = own.get(criterion.key, BLANK)
            lack = "" if card.is_submitted else marks.lack(rubric, criterion, given)
            cells.append(Cell(card, criterion, given, lack))
    return cells
