"""What the lists show of each purchase. All of it is derived, by `tengate.dashboard.summaries`."""

from django.db import models

from billing.rules.spend import Spending
from core.models import Chain, User
from decisions.rules import track_record
from procurement.models import Purchase, Stage, Vendor
from procurement.progress.steps import Priority

COUNTS = ("pilots", "pilots_passed", "lots_accepted", "lots_sent_back")


class Summary(models.Model):
    purchase = models.OneToOneField(Purchase, models.CASCADE, primary_key=True)
    #: No constraint, whose check would wait for the chain's lock.
    chain = models.OneToOneField(Chain, models.CASCADE, db_constraint=False, related_name="+")
    #: The chain's, when the purchase was read.
    revision = models.PositiveBigIntegerField(default=0)
    #: The `summaries.VERSION` and the time zone in which it was worked out.
    build = models.CharField(max_length=16)
    #: When it goes stale with nobody touching the purchase.
    good_until = models.DateTimeField(null=True)
    #: Also after the award, while hours are being delivered.
    is_open = models.BooleanField(default=False)
    has_steps = models.BooleanField(default=False)
    stages = models.JSONField(default=list)

    class Meta:
        ordering = ["-purchase_id"]
        verbose_name_plural = "summaries"

    def __str__(self) -> str:
        return f"Summary of {self.purchase}"


class Waiting(models.Model):
    """A step, once for each person who holds it."""

    purchase = models.ForeignKey(Purchase, models.CASCADE, related_name="+")
    person = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    stage = models.CharField(max_length=20, choices=Stage)
    text = models.TextField()
    url = models.TextField()
    topic = models.TextField(default="")
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)

    class Meta:
        ordering = ["-purchase_id", "pk"]
        indexes = [models.Index(name="waiting_by_person", fields=["person", "-purchase", "id"])]

    def __str__(self) -> str:
        return self.text


class Undeclared(models.Model):
    """A scorer who may not yet read what the offers of a purchase hold."""

    purchase = models.ForeignKey(Purchase, models.CASCADE, related_name="+")
    person = models.ForeignKey(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.person} in {self.purchase}"


class Dealing(models.Model):
    """One vendor in one purchase. The columns repeat what is added up, decimals as exact text."""

    purchase = models.ForeignKey(Purchase, models.CASCADE, related_name="+", db_index=False)
    vendor = models.ForeignKey(Vendor, models.CASCADE, related_name="+", db_index=False)
    has_offer = models.BooleanField()
    pilots = models.PositiveIntegerField()
    pilots_passed = models.PositiveIntegerField()
    lots_accepted = models.PositiveIntegerField()
    lots_sent_back = models.PositiveIntegerField()
    yield_gap = models.TextField(blank=True)
    #: This and the next three are blank without an award.
    currency = models.CharField(max_length=3, blank=True)
    committed = models.TextField(blank=True)
    ordered_hours = models.TextField(blank=True)
    accepted_hours = models.TextField(blank=True)
    content = models.JSONField()

    class Meta:
        ordering = ["-purchase_id", "pk"]
        indexes = [
            models.Index(name="dealings_of_purchase", fields=["purchase", "vendor"]),
            # Adding up then reads no `content`.
            models.Index(
                name="dealings_of_vendor",
                fields=["vendor", "purchase", "has_offer", *COUNTS, "currency"],
            ),
        ]

    def __str__(self) -> str:
        return f"{self.vendor} in {self.purchase}"

    @property
    def document(self) -> track_record.Dealing:
        return track_record.Dealing.model_validate(self.content)


class Spend(models.Model):
    """What one vendor charges in one purchase and currency, or the whole of the purchase."""

    purchase = models.ForeignKey(Purchase, models.CASCADE, related_name="+")
    #: None for the whole purchase.
    vendor = models.ForeignKey(Vendor, models.CASCADE, null=True, related_name="+")
    content = models.JSONField()

    class Meta:
        ordering = ["-purchase_id", "pk"]

    def __str__(self) -> str:
        return f"Spend on {self.purchase}"

    @property
    def document(self) -> Spending:
        return Spending.model_validate(self.content)
