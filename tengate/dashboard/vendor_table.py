"""The overview's table of vendors, before the award."""

from core.db.prefetching import prefetch
from decisions.rules.track_record import Dealing
from procurement.models import Offer, Purchase
from tengate.dashboard import summaries

#: Fields of a `Dealing`.
COLUMNS = ("gates", "score", "pilots", "claimed_yield", "piloted_yield")


def rows(purchase: Purchase, *, with_results: bool) -> list[tuple[Offer, Dealing]]:
    """The best ranked first. A scorer who has yet to declare gets the names alone."""
    offers = {offer.pk: offer for offer in prefetch([purchase], "offers")[0].offers.all()}
    found = [each for each in summaries.dealings(purchase) if each.offer in offers]
    if not with_results:
        found = [each.without_results() for each in found]
    found.sort(key=lambda each: (each.rank is None, each.rank))
    return [(offers[each.offer], each) for each in found]


def columns(table: list[tuple[Offer, Dealing]]) -> set[str]:
    """Those in which some vendor has a value."""
    return {name for name in COLUMNS for _, e in table if getattr(e, name) not in (None, [])}
