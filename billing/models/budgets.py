"""What the buyer sets aside for a purchase, and records of its order with each vendor."""

from django.db import models

from billing.rules.invoices import LONGEST_REFERENCE
from core.revisions import revision_of
from procurement.models import Offer, Purchase


class Budget(models.Model):
    purchase = models.OneToOneField(Purchase, models.PROTECT, related_name="budget")
    amount = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    #: The purchase's at the time. The amount no longer counts if that changes.
    currency = models.CharField(max_length=3)

    def __str__(self) -> str:
        return f"Budget of {self.purchase}"

    @classmethod
    def of(cls, purchase: Purchase) -> "Budget":
        """Unsaved, if none has been set."""
        found = getattr(purchase, "budget", None)
        if found and found.currency == purchase.currency:
            return found
        return cls(pk=found and found.pk, purchase_id=purchase.pk, currency=purchase.currency)

    @property
    def revision(self) -> int:
        return revision_of(None if self.amount is None else [self.amount])


class PurchaseOrder(models.Model):
    """Amounts are in the contract's currency."""

    offer = models.OneToOneField(Offer, models.PROTECT, related_name="purchase_order")
    number = models.CharField(max_length=LONGEST_REFERENCE, blank=True)
    deposit = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    #: None follows the offer.
    pilot_fee = models.DecimalField(max_digits=14, decimal_places=2, null=True)

    def __str__(self) -> str:
        return f"Purchase order for {self.offer}"

    @classmethod
    def of(cls, offer: Offer) -> "PurchaseOrder":
        """Unsaved, if none has been recorded."""
        return getattr(offer, "purchase_order", None) or cls(offer_id=offer.pk)

    @property
    def revision(self) -> int:
        # In lists, so that an amount of 0 differs from none.
        amounts = (None if each is None else [each] for each in (self.deposit, self.pilot_fee))
        return revision_of(self.number, *amounts)
