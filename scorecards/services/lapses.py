"""A request to change a round lapses once it can no longer be done as it was asked.

Everything here runs under the purchase's lock.
"""

from collections.abc import Iterable

from django.db.models import QuerySet

from procurement.models import Offer
from procurement.services.transactions import log
from scorecards.models import Round, RoundChange
from scorecards.selectors import results
from scorecards.services import notices


def waiting(round: Round) -> QuerySet[RoundChange]:
    return RoundChange.objects.filter(round=round, state=RoundChange.State.ASKED)


def lapse(changes: Iterable[RoundChange], cause: str) -> None:
    for change in changes:
        change.state, change.lapse_cause = RoundChange.State.LAPSED, cause
        change.save()
        purchase, summary = change.round.purchase, f"let the request to {change} lapse"
        log(None, purchase, "scoring.change_lapsed", summary, reason=cause)
        text = f"Your request to {change} has lapsed. {cause}"
        notices.tell([change.asked_by], purchase, subject="A request has lapsed", text=text)


def after_confirming(offer: Offer) -> None:
    """A deputy has nothing to do on offers whose marks are confirmed."""
    asked = RoundChange.objects.filter(offers=offer, state=RoundChange.State.ASKED)
    for change in asked.exclude(round__opened_at=None):
        found = map(results.of_offer, change.offers.all())
        if all(result and result.state == results.State.CONFIRMED for result in found):
            lapse([change], "The marks are confirmed.")
