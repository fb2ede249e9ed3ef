"""Where the scoring of an offer stands, from opened marks alone: any member may see all of it.

Everything reads through `.all()`, so that `PREFETCH` spares the queries of a list.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache, cached_property

from core import canonical
from core.db.prefetching import prefetch
from core.models import User
from procurement.models import Offer, Purchase
from procurement.selectors import offer_eligibility
from scorecards.models import AgreedMark, Referral, Scorecard
from scorecards.rules import marks as rules
from scorecards.rules.marks import Mark
from scorecards.rules.rubric import Criterion, Rubric
from sheets import words

PURCHASE_PREFETCH = (*offer_eligibility.PURCHASE_PREFETCH, "rubric_versions")
OFFER_PREFETCH = (
    *offer_eligibility.OFFER_PREFETCH,
    "revisions",
    "declarations",
    "scorecards",
    "agreed_marks__made_by",
    "mark_confirmations",
    "referrals__referee",
)
PREFETCH = (*PURCHASE_PREFETCH, *(f"offers__{name}" for name in OFFER_PREFETCH))


class State(StrEnum):
    UNSCORED = "unscored"
    DROPPED = "dropped"
    BLIND = "blind"
    RECONCILING = "reconciling"
    CONFIRMED = "confirmed"


@dataclass(frozen=True)
class OpenedMark:
    card: Scorecard
    mark: int
    note: str
    #: The rubric's words for that mark.
    level: str


@dataclass(frozen=True)
class CriterionResult:
    """One criterion of one offer."""

    criterion: Criterion
    #: From the latest round that marked it, without the recused.
    cards: list[Scorecard]
    row: AgreedMark | None
    #: An amendment, or a revision of the offer, came after its marks.
    reopened: bool

    @cached_property
    def given(self) -> list[OpenedMark]:
        pairs = [(card, card.opened_marks[self.criterion.key]) for card in self.cards]
        return [
            OpenedMark(card, item.mark, item.note, self.criterion.levels[item.mark])
            for card, item in pairs
            if item.mark is not None
        ]

    @cached_property
    def marks(self) -> list[int]:
        return [item.mark for item in self.given]

    @property
    def basis(self) -> list[int]:
        return [card.pk for card in self.cards]

    @property
    def is_marked(self) -> bool:
        return len(self.cards) >= 2

    @property
    def gap(self) -> int:
        return rules.gap(self.marks)

    @property
    def flags(self) -> list[str]:
        return rules.flags(self.criterion, self.marks)

    @property
    def last_agreed(self) -> int | None:
        if self.row and self.row.mark is not None:
            return self.row.mark
        return self.marks[0] if self.is_marked and not self.gap else None

    @property
    def agreed(self) -> int | None:
        return None if self.reopened else self.last_agreed

    @property
    def carries_over(self) -> bool:
        """Whether the scorers gave the same mark and it is not stale. It is then final."""
        return not (self.gap or self.reopened or (self.row and self.row.mark is not None))

    @property
    def ruled_by(self) -> User | None:
        return self.row.made_by if self.row and self.row.is_ruling and not self.reopened else None

    @property
    def reason(self) -> str:
        return self.row.reason if self.row else ""

    @property
    def comment(self) -> str:
        return self.row.comment if self.row else ""


@dataclass(frozen=True)
class Result:
    offer: Offer
    rubric: Rubric
    cards: list[Scorecard]
    lines: list[CriterionResult]
    referral: Referral | None

    @cached_property
    def excluded(self) -> list[str]:
        return offer_eligibility.eligibility(self.offer).excluded

    @cached_property
    def state(self) -> State:
        if any(card.is_active and card.round.is_blind for card in self.cards):
            return State.BLIND
        if not all(line.is_marked for line in self.lines):
            dropped = self.cards and self.cards[-1].state == Scorecard.State.DROPPED
            return State.DROPPED if dropped else State.UNSCORED
        return State.RECONCILING if self.unsettled or self.awaited else State.CONFIRMED

    @property
    def is_open(self) -> bool:
        """Whether it has marks to show."""
        return self.state in (State.RECONCILING, State.CONFIRMED)

    @property
    def by_gap(self) -> list[CriterionResult]:
        """The lines to show: what has reopened, then the largest gaps first."""
        lines = self.lines if self.is_open else []
        return sorted(
            lines, key=lambda x: (not x.reopened, -x.gap, not x.flags, -x.criterion.weight)
        )

    @property
    def history(self) -> list[tuple[Scorecard, list[tuple[str, Mark]]]]:
        """Opened marks that no longer count, by the name of the criterion."""
        found = []
        for card in self.cards if self.state != State.BLIND else []:
            past = [
                (line.criterion.name, card.opened_marks[line.criterion.key])
                for line in self.lines
                if line.criterion.key in card.opened_marks
                and not (line.is_marked and card in line.cards)
            ]
            if past:
                found.append((card, past))
        return found

    @property
    def tone(self) -> str:
        tones = {State.UNSCORED: "idle", State.DROPPED: "off", State.CONFIRMED: "good"}
        return tones.get(self.state, "busy")

    @property
    def unsettled(self) -> list[CriterionResult]:
        return [line for line in self.lines if line.agreed is None]

    @property
    def markable(self) -> list[Criterion]:
        """What a new blind round would take. A mark that stands cannot be scored again."""
        if self.state == State.BLIND or self.excluded:
            return []
        return [line.criterion for line in self.lines if line.reopened or not line.is_marked]

    @cached_property
    def counting(self) -> list[Scorecard]:
        return list(dict.fromkeys(card for line in self.lines for card in line.cards))

    @property
    def reconcilers(self) -> list[User]:
        return list(dict.fromkeys(card.reconciler for card in self.counting))

    @property
    def deciders(self) -> list[User]:
        return [self.referral.referee] if self.referral else self.reconcilers

    def is_declared_by(self, person: User) -> bool:
        return any(item.person_id == person.pk for item in self.offer.declarations.all())

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a confirmation rests on."""
        return canonical.digest(
            {
                line.criterion.key: [line.basis, line.row.pk if line.row else None, line.reopened]
                for line in self.lines
            }
        )

    @cached_property
    def confirmed_by(self) -> list[User]:
        """A scorer's confirmation outlasts their going away."""
        rows = self.offer.mark_confirmations.all()
        ids = {row.person_id for row in rows if row.fingerprint == self.fingerprint}
        people = self.deciders + ([] if self.referral else [c.scorer for c in self.counting])
        return [person for person in dict.fromkeys(people) if person.pk in ids]

    @property
    def awaited(self) -> list[User]:
        done = set(self.confirmed_by)
        if self.referral:
            return [person for person in self.deciders if person not in done]
        cards = [card for card in self.counting if not done & {card.scorer, card.reconciler}]
        return list(dict.fromkeys(card.reconciler for card in cards))

    @property
    def pending(self) -> str:
        """Why it has no total, or "" if it has one."""
        if self.state == State.RECONCILING:
            if reopened := [line.criterion.name for line in self.lines if line.reopened]:
                return f"Reopened by a change: {', '.join(reopened)}"
            if self.referral:
                return f"In deadlock, with {self.referral.referee}"
            if count := len(self.unsettled):
                return f"{words.count(count, 'difference')} to reconcile"
            return f"To be confirmed by {' and '.join(map(str, self.awaited))}"
        return {
            State.UNSCORED: "Needs a new blind round" if self.cards else "Not scored yet",
            State.DROPPED: "Dropped from its round",
            State.BLIND: "Being scored blind",
            State.CONFIRMED: "",
        }[self.state]

    @property
    def is_due(self) -> bool:
        """Whether the ranking is provisional until this offer has a total."""
        return self.state not in (State.CONFIRMED, State.DROPPED) and not self.excluded


def rubric_of(purchase: Purchase) -> Rubric | None:
    """The locked rubric in force."""
    version = max(purchase.rubric_versions.all(), key=lambda row: row.pk, default=None)
    return version.rubric if version else None


def loaded(purchase: Purchase) -> Purchase:
    """A fresh copy, with all that scoring reads."""
    return load(Purchase.objects.get(pk=purchase.pk))


def load(purchase: Purchase) -> Purchase:
    """Adds all that scoring reads to a purchase that has just been read."""
    return prefetch([purchase], "memberships", *PREFETCH)[0]


def of_purchase(purchase: Purchase) -> list[Result]:
    """Of each offer that is in, or was once in a round."""
    rubric = rubric_of(purchase)
    if rubric is None:
        return []
    return [offer_result(offer, rubric) for offer in purchase.offers.all() if _takes_part(offer)]


def of_offer(offer: Offer) -> Result | None:
    """Of one offer that has just been read, without reading the others."""
    prefetch([offer.purchase], *PURCHASE_PREFETCH)
    prefetch([offer], *OFFER_PREFETCH)
    rubric = rubric_of(offer.purchase)
    return offer_result(offer, rubric) if rubric and _takes_part(offer) else None


def _takes_part(offer: Offer) -> bool:
    return offer.is_received or bool(offer.scorecards.all())


def offer_result(offer: Offer, rubric: Rubric) -> Result:
    @cache
    def reopened_since(moment: datetime) -> set[str]:
        return offer_eligibility.reopened_criteria(offer, since=moment) & rubric.weights.keys()

    cards, barred = list(offer.scorecards.all()), conflicted(offer)
    rows = [row for row in offer.agreed_marks.all() if row.made_by_id not in barred]
    opened = [(card, card.opened_marks) for card in cards]
    lines = [_line(criterion, opened, rows, reopened_since) for criterion in rubric.scored]
    referral = max(offer.referrals.all(), key=lambda row: row.pk, default=None)
    # A referral lapses when the marks or answers that it was about change.
    if referral and (
        referral.basis != sorted({pk for line in lines for pk in line.basis})
        or referral.referee_id in barred
        or reopened_since(referral.made_at)
    ):
        referral = None
    return Result(offer, rubric, cards, lines, referral)


def conflicted(offer: Offer) -> set[int]:
    """Ids of the people who have declared an interest in the vendor."""
    return {item.person_id for item in offer.declarations.all() if item.conflict}


def _line(
    criterion: Criterion,
    opened: list[tuple[Scorecard, dict[str, Mark]]],
    rows: list[AgreedMark],
    reopened_since: Callable[[datetime], set[str]],
) -> CriterionResult:
    marked = [card for card, marks in opened if criterion.key in marks]
    latest = max((card.round_id for card in marked), default=None)
    counting = [card for card in marked if card.round_id == latest and card.counts]
    if not counting:
        return CriterionResult(criterion, [], None, reopened=False)
    basis = [card.pk for card in counting]
    row = next(
        (r for r in reversed(rows) if (r.criterion, r.basis) == (criterion.key, basis)), None
    )
    if row and row.mark is not None:
        since = row.made_at
    else:
        since = min(card.submission.submitted_at for card in counting)
    return CriterionResult(criterion, counting, row, criterion.key in reopened_since(since))
