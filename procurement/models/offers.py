from functools import cached_property

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from core.models import AppendOnlyModel, StoredFile, User
from core.revisions import revision_of
from procurement.models.purchases import Purchase
from procurement.models.specs import SpecVersion
from procurement.rules.questions import Answers


class Vendor(models.Model):
    """Shared by all purchases, so that a track record can follow it."""

    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="vendor_name")]

    def __str__(self) -> str:
        return self.name


class OfferManager(models.Manager["Offer"]):
    def get_queryset(self) -> models.QuerySet["Offer"]:
        return super().get_queryset().select_related("vendor", "current")


class Offer(models.Model):
    """One vendor's part in one purchase, from the moment that it is added."""

    class State(models.TextChoices):
        AWAITED = "awaited", "Awaited"
        SEALED = "sealed", "Sealed"
        RECEIVED = "received", "Received"
        DECLINED = "declined", "Declined"
        WITHDRAWN = "withdrawn", "Withdrawn"

    class Lateness(models.TextChoices):
        LATE = "late", "Late"
        AFTER_OPENING = "after_opening", "Late, after opening"

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="offers")
    vendor = models.ForeignKey(Vendor, models.PROTECT, related_name="offers")
    contact_name = models.CharField(max_length=120, blank=True)
    contact_email = models.EmailField(blank=True)
    state = models.CharField(max_length=20, choices=State, default=State.AWAITED)
    #: The answers in force. It never points at anything sealed, so the team may read through it.
    current = models.OneToOneField("OfferRevision", models.PROTECT, null=True, related_name="+")
    lateness = models.CharField(max_length=20, choices=Lateness, blank=True)
    #: A lead has let this vendor submit after the deadline, until then.
    admitted_until = models.DateTimeField(null=True)
    shortlisted = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects = OfferManager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="one_offer_a_vendor", fields=["purchase", "vendor"]),
            models.CheckConstraint(
                name="received_offer_has_answers", condition=~Q(state="received", current=None)
            ),
        ]

    def __str__(self) -> str:
        return self.vendor.name

    def get_absolute_url(self) -> str:
        return reverse("offer", args=[self.pk])

    @property
    def is_received(self) -> bool:
        return self.state == self.State.RECEIVED

    @property
    def contact_revision(self) -> int:
        return revision_of(self.contact_name, self.contact_email)

    @property
    def has_left(self) -> bool:
        return self.state in (self.State.DECLINED, self.State.WITHDRAWN)

    @property
    def is_under_contract(self) -> bool:
        return any(contract.ended_at is None for contract in self.contracts.all())

    @property
    def answers(self) -> Answers | None:
        return self.current.answers if self.current else None


class OfferRevision(AppendOnlyModel):
    class Source(models.TextChoices):
        TYPED = "typed", "Entered by the buyer"
        WORKBOOK = "workbook", "Entered by the buyer, from the vendor's workbook"
        PORTAL = "portal", "Submitted by the vendor"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    spec = models.ForeignKey(SpecVersion, models.PROTECT, related_name="+")
    source = models.CharField(max_length=20, choices=Source)
    reason = models.TextField(blank=True)
    #: Keys of the questions whose answers differ from those that the team had before.
    changed = models.JSONField(default=list)
    entered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    entered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["offer_id", "number"]
        constraints = [models.UniqueConstraint(name="revision_number", fields=["offer", "number"])]

    def __str__(self) -> str:
        return f"Revision {self.number}"

    @cached_property
    def answers(self) -> Answers:
        return Answers.model_validate(self.content)


class Evidence(models.Model):
    """A file that the team may read. What a vendor has sent under seal is not evidence yet."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="evidence")
    gate = models.PositiveSmallIntegerField(null=True)
    #: The key of the question that the file answers, if it answers one.
    question = models.CharField(max_length=60, blank=True)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    #: None where the vendor sent it.
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.file.name

    def get_absolute_url(self) -> str:
        return reverse("evidence_download", args=[self.pk])
