"""The other vendors of a purchase, in text that one vendor is to read."""

from collections.abc import Sequence

from core.errors import DomainError
from procurement.models import Offer
from procurement.rules import rival_names


def withheld_conditions(offer: Offer, conditions: Sequence[str]) -> dict[int, str]:
    """By the number of each condition that names another vendor: that vendor."""
    rivals = _names(offer) if conditions else []
    named = (rival_names.named_rival(text, str(offer), rivals) for text in conditions)
    return {number: rival for number, rival in enumerate(named, start=1) if rival}


def require_unnamed(offer: Offer, reason: str) -> None:
    """A reason is about the vendor's own data, so a word in lower case is an ordinary one."""
    for rival, word in rival_names.mentions(reason, str(offer), _names(offer)):
        if word.islower():
            continue
        message = f"This names {rival}, and {offer} will read it."
        if word.lower() != word:
            message += f" If “{word}” is an ordinary word here, write it in lower case."
        raise DomainError.at("reason", message)


def _names(offer: Offer) -> list[str]:
    others = Offer.objects.filter(purchase=offer.purchase_id).exclude(pk=offer.pk)
    return list(others.values_list("vendor__name", flat=True))
