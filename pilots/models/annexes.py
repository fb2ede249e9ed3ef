"""Who sent a contract's annex to its vendor, and who acknowledged it."""

from django.db import models
from django.utils import timezone

from core.models import AppendOnlyModel, User
from pilots.rules.annex import Annex
from procurement.models import Offer


class AnnexSending(AppendOnlyModel):
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="annex_sendings")
    terms_hash = models.CharField(max_length=64)
    sent_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    sent_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Annex sent to {self.offer}"


class AnnexAcknowledgement(AppendOnlyModel):
    """It keeps the very text that the vendor read."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="annex_acknowledgements")
    #: From 1 for each offer.
    number = models.PositiveIntegerField()
    terms_hash = models.CharField(max_length=64)
    content = models.JSONField()
    #: As typed by whoever held the vendor's link and passphrase.
    name = models.CharField(max_length=200)
    position = models.CharField(max_length=200, blank=True)
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="annex_acknowledgement_number", fields=["offer", "number"])
        ]

    def __str__(self) -> str:
        return f"{self.name}, {self.position}" if self.position else self.name

    @property
    def annex(self) -> Annex:
        return Annex.model_validate(self.content)
