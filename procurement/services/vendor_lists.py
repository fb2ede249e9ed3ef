"""Adding several vendors in one action."""

from collections.abc import Sequence
from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.db import transaction

from core.errors import DomainError
from core.models import User
from procurement.models import Offer, Purchase, Role, Vendor
from procurement.rules.vendor_list import MAX_VENDORS, ListedVendor
from procurement.services import offers
from procurement.services.transactions import begin


@transaction.atomic
def add(*, actor: User, purchase: Purchase, vendors: Sequence[ListedVendor]) -> list[Offer]:
    """All or none."""
    begin(actor, purchase, Role.LEAD)
    if not 1 <= len(vendors) <= MAX_VENDORS:
        raise DomainError.at("vendors", f"List from 1 to {MAX_VENDORS} vendors.")
    added = []
    for each in vendors:
        try:
            Vendor._meta.get_field("name").run_validators(each.name)
            Offer._meta.get_field("contact_name").run_validators(each.contact_name)
            Offer._meta.get_field("contact_email").run_validators(each.contact_email)
            added.append(offers.add_vendor(actor=actor, purchase=purchase, **asdict(each)))
        except ValidationError as error:
            raise DomainError.at("vendors", f"{each.name[:60]}: {error.messages[0]}") from error
        except DomainError as error:
            raise DomainError.at("vendors", f"{error.message} Nobody was added.") from error
    return added
