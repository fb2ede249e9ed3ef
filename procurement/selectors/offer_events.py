"""What the record prints about how the offers came in."""

from core.models import Entry
from procurement.models import Offer, Purchase
from procurement.models.rfp import Rfp

ACTIONS = (
    "rfp.issued",
    "rfp.extended",
    "rfp.opened",
    "offer.admitted_late",
    "offer.entered_after_deadline",
    "offer.declined",
    "offer.withdrawn",
    "offer.reinstated",
    "offer.revised",
    "offer.reconfirmed",
    "link.passphrase_reset",
)


def recorded_entries(purchase: Purchase) -> list[Entry]:
    return list(Entry.objects.filter(chain=purchase.chain_id, action__in=ACTIONS))


def blockers(purchase: Purchase) -> list[str]:
    """A decision may not pass over an offer that nobody has read, or that may still come."""
    rfp, causes = Rfp.for_purchase(purchase), []
    for offer in purchase.offers.all():
        if offer.state == Offer.State.SEALED:
            causes.append(f"The offer of {offer} is still sealed")
        elif offer.state == Offer.State.AWAITED and rfp and rfp.takes_offers:
            causes.append(f"{offer} may still answer the RFP")
    return causes
