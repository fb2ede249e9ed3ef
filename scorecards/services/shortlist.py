"""The finalists, who go on to a pilot."""

from collections.abc import Collection

from django.db import transaction

from core.errors import DomainError
from core.models import User
from core.revisions import require_revision
from procurement.models import Offer, Purchase, Role, Stage
from procurement.services.transactions import begin, log
from scorecards.selectors import ranking, results


@transaction.atomic
def choose(
    *, actor: User, purchase: Purchase, offers: Collection[Offer], revision: int | None = None
) -> None:
    """Make the shortlist exactly these. Only a ranked offer can join it."""
    begin(actor, purchase, Role.LEAD, stage=Stage.SCORING)
    scored = {item.offer: item for item in ranking.scored_offers(results.loaded(purchase))}
    wanted = {offer.pk for offer in offers}
    for offer in offers:
        item = scored.get(offer.pk)
        if item is None or not (item.rank or item.shortlisted):
            cause = (item.disqualified or [item.pending])[0] if item else "It is not in"
            raise DomainError.at("offers", f"{offer} has no rank. {cause}.")
    if wanted == {pk for pk, item in scored.items() if item.shortlisted}:
        return
    require_revision(revision, purchase.shortlist_revision, "The shortlist")
    purchase.offers.exclude(pk__in=wanted).update(shortlisted=False)
    purchase.offers.filter(pk__in=wanted).update(shortlisted=True)
    names = ", ".join(item.vendor for pk, item in scored.items() if pk in wanted)
    summary = f"shortlisted {names}" if names else "emptied the shortlist"
    log(actor, purchase, "scoring.shortlisted", summary, offers=sorted(wanted))
