"""Dropping an offer from a round, and replacing a scorer.

Either could force the marks open, so a lead asks and a different person, an approver, confirms.
"""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db import transaction

from core.errors import DomainError
from core.models import User
from procurement import access
from procurement.models import Offer, Role
from procurement.services.transactions import begin, log, require_reason
from scorecards.models import Round, RoundChange, Scorecard
from scorecards.selectors import results
from scorecards.services import lapses, notices, rounds


@transaction.atomic
def ask(
    *,
    actor: User,
    round: Round,
    offers: Collection[Offer],
    reason: str,
    scorer: User | None = None,
    replacement: User | None = None,
) -> RoundChange:
    """To replace `scorer` on these offers; or, without a scorer, to drop them."""
    purchase = round.purchase
    begin(actor, purchase, Role.LEAD)
    offers = sorted(set(offers), key=lambda offer: offer.pk)
    cards = _affected(round, offers, scorer, replacement)
    reason = require_reason(reason)
    approvers = [person for person in purchase.holders(Role.APPROVER) if person != actor]
    if not approvers:
        raise DomainError("This needs an approver other than you. Add one to the team first.")
    names = ", ".join(map(str, offers))
    if not scorer:
        summary = f"drop {names} from round {round.number}"
    elif all(map(_needs_deputy, cards)):
        summary = f"make {replacement} the deputy of {scorer} on {names} in round {round.number}"
    elif replacement:
        summary = f"replace {scorer} by {replacement} on {names} in round {round.number}"
    else:
        summary = f"take {scorer} off {names} in round {round.number}"
    if lapses.waiting(round).filter(summary=summary).exists():
        raise DomainError("This request already waits for an approver.")
    change = RoundChange.objects.create(
        round=round,
        scorer=scorer,
        replacement=replacement,
        summary=summary,
        reason=reason,
        asked_by=actor,
    )
    change.offers.set(offers)
    log(actor, purchase, "scoring.change_asked", f"asked to {summary}", reason=reason)
    text = f"{actor} asks to {summary}. The reason: {reason}"
    notices.tell(approvers, purchase, subject="A change to confirm", text=text)
    return change


@transaction.atomic
def decide(*, actor: User, change: RoundChange, confirm: bool) -> None:
    """Whoever asked may decline, which takes the request back."""
    round, purchase = change.round, change.round.purchase
    begin(actor, purchase, Role.LEAD, Role.APPROVER)
    change.refresh_from_db(fields=["state", "lapse_cause"])
    if confirm or actor != change.asked_by:
        access.require(actor, purchase, Role.APPROVER)
    if confirm and actor == change.asked_by:
        raise PermissionDenied("You asked for this, so another approver has to confirm it.")
    if change.state == RoundChange.State.LAPSED:
        raise DomainError(f"This request has lapsed. {change.lapse_cause}")
    if not change.is_waiting:
        raise DomainError(f"This request was {change.state} already.")
    if confirm:
        _apply(change)
    change.state = RoundChange.State.CONFIRMED if confirm else RoundChange.State.DECLINED
    change.decided_by = actor
    change.save()
    summary = f"{change.state} the request of {change.asked_by} to {change.summary}"
    log(actor, purchase, f"scoring.change_{change.state}", summary, reason=change.reason)
    if confirm and change.replacement:
        text = f"You stand in for {change.scorer} in round {round.number}."
        notices.tell([change.replacement], purchase, subject="Offers to score", text=text)
    rounds.open_if_complete(round)
    if confirm:
        _lapse_impossible(round)


def _lapse_impossible(round: Round) -> None:
    for change in lapses.waiting(round):
        try:
            _affected(round, list(change.offers.all()), change.scorer, change.replacement)
        except DomainError as error:
            lapses.lapse([change], error.message)


def _apply(change: RoundChange) -> None:
    # Checked again: marks may have come in, or opened, since it was asked.
    offers = list(change.offers.all())
    cards = _affected(change.round, offers, change.scorer, change.replacement)
    if not change.scorer:
        change.round.scorecards.filter(offer__in=offers).update(state=Scorecard.State.DROPPED)
        return
    for card in cards:
        if _needs_deputy(card):
            card.deputy = None if change.replacement == card.scorer else change.replacement
        else:
            card.state = Scorecard.State.REPLACED
            if change.replacement:
                # A scorer who comes back finds their draft again. Without the manager's joins,
                # whose nullable side PostgreSQL cannot lock.
                Scorecard.objects.select_related(None).update_or_create(
                    round=card.round,
                    offer=card.offer,
                    scorer=change.replacement,
                    defaults={"criteria": card.criteria, "state": Scorecard.State.ACTIVE},
                )
        card.save(update_fields=["deputy", "state"])


def _needs_deputy(card: Scorecard) -> bool:
    """Submitted marks count even if their scorer leaves, or a lead could discard them."""
    return card.is_submitted and not card.recused


def _affected(
    round: Round, offers: list[Offer], scorer: User | None, replacement: User | None
) -> list[Scorecard]:
    round.refresh_from_db(fields=["opened_at"])
    if not offers:
        raise DomainError.at("offers", "Choose the offers concerned.")
    if replacement and not scorer:
        raise DomainError.at("scorer", "Say who is replaced.")
    if not scorer and not round.is_blind:
        raise DomainError("The marks of this round are open, so no offer can be dropped from it.")
    if replacement and replacement not in round.purchase.holders(Role.SCORER):
        raise DomainError.at(
            "replacement", f"Give {replacement} the scorer role first, under Team."
        )
    affected = []
    for offer in offers:
        cards = list(Scorecard.objects.filter(round=round, offer=offer))
        leaving = [c for c in cards if c.is_active and scorer in (None, c.scorer, c.deputy)]
        if not leaving:
            who = f"{scorer} does not score {offer}" if scorer else f"{offer} is not"
            raise DomainError.at("offers", f"{who} in this round.")
        if scorer:
            _check_replacement(leaving[0], cards, replacement)
        affected += leaving
    return affected


def _check_replacement(card: Scorecard, cards: list[Scorecard], replacement: User | None) -> None:
    offer = card.offer
    if card.recused and not card.round.is_blind:
        raise DomainError(
            f"The marks on {offer} are open. To have it marked afresh, start a new round."
        )
    others = [other for other in cards if other != card]
    if replacement is None:
        if _needs_deputy(card) or sum(other.counts for other in others) < 2:
            raise DomainError.at("replacement", f"{offer} needs somebody in their place.")
    elif replacement.pk in results.conflicted(offer):
        raise DomainError.at(
            "replacement", f"{replacement} has a conflict of interest with {offer}."
        )
    elif replacement == card.reconciler or any(
        other.is_active and replacement in (other.scorer, other.deputy) for other in others
    ):
        raise DomainError.at("replacement", f"{replacement} already has a part in scoring {offer}.")
