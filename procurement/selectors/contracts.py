"""A vendor's contract through its versions. Reads through `.all()`, for a prefetch."""

from procurement.models import Contract, Offer


def latest(offer: Offer) -> Contract | None:
    """It may have ended."""
    return max(offer.contracts.all(), key=lambda row: row.pk, default=None)


def running(offer: Offer) -> Contract | None:
    contract = latest(offer)
    return contract if contract and contract.ended_at is None else None


def on_same_schedule(contract: Contract) -> list[Contract]:
    """The versions up to this one that share its schedule, so a new price resets no deadline."""
    found = [contract]
    for earlier in reversed(
        [row for row in contract.offer.contracts.all() if row.pk < contract.pk]
    ):
        is_amended = earlier.state == Contract.State.AMENDED
        if not is_amended or earlier.terms.schedule != contract.terms.schedule:
            break
        found.insert(0, earlier)
    return found
