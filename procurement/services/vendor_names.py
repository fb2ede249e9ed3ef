"""Correcting the name under which a vendor takes part in one purchase."""

from django.db import transaction

from core.errors import DomainError
from core.models import User
from procurement.models import Offer, Vendor
from procurement.services.offers import begin_on
from procurement.services.transactions import log


@transaction.atomic
def correct(*, actor: User, offer: Offer, name: str) -> None:
    """The offer moves to the vendor of that name, so that other purchases stay as they are."""
    begin_on(actor, offer)
    before, name = str(offer), " ".join(name.split())
    if name == before:
        return
    vendor, _ = Vendor.objects.get_or_create(name__iexact=name, defaults={"name": name})
    others = vendor.offers.exclude(pk=offer.pk)
    if others.filter(purchase=offer.purchase).exists():
        raise DomainError.at("name", f"{vendor} is already in this purchase.")
    if not others.exists():
        vendor.name = name
        vendor.save()
    elif vendor == offer.vendor:
        raise DomainError.at("name", f"Another purchase spells it “{vendor}”, and both must agree.")
    offer.vendor = vendor
    offer.save(update_fields=["vendor"])
    summary = f"corrected the name of {before} to {vendor}"
    log(actor, offer.purchase, "offer.renamed", summary, offer=offer.pk)
