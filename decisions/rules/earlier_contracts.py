"""The contracts that a superseding proposal finds, and what it does to each."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Literal

from core.documents import Document, Number
from decisions.rules import award
from decisions.rules.award import Award, Proposal
from procurement.rules.comparison import FollowThrough


class EarlierContract(Document):
    """As it stood when the proposal was made. Later lots do not change it."""

    offer: int
    vendor: str
    state: Literal["running", "superseded", "ended"]
    ended_on: date | None
    accepted_hours: Number
    #: All in, in the purchase's currency, at the cost that each lot's record stated.
    accepted_cost: Number


def stays_ended(contracts: Sequence[EarlierContract], awarded: Award) -> bool:
    """An award does not revive a contract that a lead ended, unless it says so."""
    ended = any(each.offer == awarded.offer and each.state == "ended" for each in contracts)
    return ended and not awarded.restarts


def running_awards(contracts: Sequence[EarlierContract], proposal: Proposal) -> list[Award]:
    return [each for each in proposal.awards if not stays_ended(contracts, each)]


def closed(contracts: Sequence[EarlierContract], proposal: Proposal) -> list[EarlierContract]:
    """Those that take no more lots once the proposal is sealed. Their accepted hours stay."""
    running = {each.offer for each in running_awards(contracts, proposal)}
    return [each for each in contracts if each.offer not in running]


def accepted_hours(contracts: Sequence[EarlierContract]) -> Decimal:
    return sum((each.accepted_hours for each in contracts), Decimal(0))


def pooled(table: FollowThrough, over: Sequence[EarlierContract]) -> FollowThrough:
    """With the contracts that are `over` counted for their accepted hours alone."""
    return award.pooled(table, [each.offer for each in over], accepted_hours(over))


def faults(contracts: Sequence[EarlierContract], proposal: Proposal) -> dict[str, str]:
    ended = {each.offer for each in contracts if each.state != "running"}
    return {
        f"awards.{index}.restarts": "Only a contract that has ended can be restarted."
        for index, each in enumerate(proposal.awards)
        if each.restarts and each.offer not in ended
    }
