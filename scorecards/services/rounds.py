"""Starting a blind round, and opening its marks."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from procurement.models import Offer, Purchase, Role, Stage
from procurement.services.transactions import begin, log
from scorecards.models import Round, Scorecard
from scorecards.selectors import results
from scorecards.services import lapses, notices


@transaction.atomic
def start(
    *, actor: User, purchase: Purchase, offers: Collection[Offer], scorers: Collection[User]
) -> Round:
    """Each scorer marks each offer in which they have no interest, on the criteria it lacks."""
    begin(actor, purchase, Role.LEAD, stage=Stage.SCORING)
    if not offers:
        raise DomainError.at("offers", "Choose the offers to score.")
    scorers = sorted(set(scorers), key=lambda person: person.pk)
    if others := [person for person in scorers if person not in purchase.holders(Role.SCORER)]:
        raise DomainError.at("scorers", f"{others[0]} is not a scorer in this purchase.")
    if len(scorers) < 2:
        raise DomainError.at("scorers", "A round needs at least two scorers.")
    found = {result.offer: result for result in results.of_purchase(results.loaded(purchase))}
    round = Round.objects.create(purchase=purchase, number=purchase.scoring_rounds.count() + 1)
    offers = sorted(set(offers), key=lambda offer: offer.pk)
    for offer in offers:
        result = found.get(offer)
        if result is None:
            raise DomainError.at("offers", f"There is no open offer from {offer} to score.")
        if not result.markable:
            cause = (result.excluded or [result.pending or "Its marks are confirmed"])[0]
            raise DomainError.at("offers", f"{offer} cannot join a round. {cause}.")
        free = [person for person in scorers if person.pk not in results.conflicted(result.offer)]
        if len(free) < 2:
            raise DomainError.at(
                "scorers", f"{offer} needs two scorers without a conflict of interest."
            )
        keys = [criterion.key for criterion in result.markable]
        for person in free:
            Scorecard.objects.create(round=round, offer=offer, scorer=person, criteria=keys)
    names = ", ".join(map(str, offers))
    log(
        actor,
        purchase,
        "scoring.round_started",
        f"started blind round {round.number} on {names}",
        offers=[offer.pk for offer in offers],
        scorers=[person.pk for person in scorers],
    )
    text = f"{actor} asks you to mark {names}. Nobody sees your marks until all are in."
    notices.tell(awaited(round), purchase, subject="Offers to score", text=text)
    return round


@transaction.atomic
def remind(*, actor: User, round: Round) -> list[User]:
    purchase = round.purchase
    begin(actor, purchase, Role.LEAD)
    people = awaited(round)
    if not people:
        raise DomainError("No scorer has marks to submit in this round.")
    Round.objects.filter(pk=round.pk).update(reminded_at=timezone.now())
    summary = f"reminded {' and '.join(map(str, people))} to submit their marks"
    log(actor, purchase, "scoring.reminded", summary, round=round.number)
    text = f"{actor} is waiting for your marks. Scoring can't finish until you submit them."
    notices.tell(people, purchase, subject="Waiting for your marks", text=text)
    return people


def awaited(round: Round) -> list[User]:
    cards = Scorecard.objects.filter(round=round)
    return list(dict.fromkeys(c.scorer for c in cards if c.counts and not c.is_submitted))


def open_if_complete(round: Round) -> None:
    """Under the purchase's lock. A recused scorer holds the round until they are replaced."""
    round.refresh_from_db(fields=["opened_at"])
    cards = [card for card in Scorecard.objects.filter(round=round) if card.is_active]
    if not (round.is_blind and cards and all(c.counts and c.is_submitted for c in cards)):
        return
    round.opened_at = timezone.now()
    round.save(update_fields=["opened_at"])
    summary = f"opened the marks of round {round.number}, since all its scorecards are in"
    log(None, round.purchase, "scoring.round_opened", summary, round=round.number)
    lapses.lapse(lapses.waiting(round), "All scorecards came in, and the marks opened.")
    notices.tell(
        [card.reconciler for card in cards],
        round.purchase,
        subject="The marks are open",
        text="All scorecards are in. Reconcile the differences, then confirm each offer.",
    )
