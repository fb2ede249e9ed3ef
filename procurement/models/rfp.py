"""The RFP, the vendors' links, and what vendors send before the team may read it."""

import secrets
import uuid
from functools import cached_property

from django.conf import settings
from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core import canonical, encryption
from core.models import AppendOnlyModel, StoredFile, User
from core.models.fields import EncryptedField
from procurement.models.offers import Offer
from procurement.models.purchases import Purchase
from procurement.models.specs import SpecVersion
from procurement.rules.bids import Bid


class Rfp(models.Model):
    purchase = models.OneToOneField(Purchase, models.PROTECT, related_name="rfp")
    #: Markdown, for every vendor.
    note = models.TextField(blank=True)
    deadline = models.DateTimeField()
    first_deadline = models.DateTimeField()
    issued_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    issued_at = models.DateTimeField(default=timezone.now)
    opened_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    opened_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="rfp_opened_by_somebody",
                condition=Q(opened_at=None, opened_by=None)
                | ~Q(opened_at=None) & ~Q(opened_by=None),
            )
        ]

    def __str__(self) -> str:
        return f"RFP for {self.purchase}"

    @staticmethod
    def for_purchase(purchase: Purchase) -> "Rfp | None":
        return getattr(purchase, "rfp", None)

    of = for_purchase

    @property
    def takes_offers(self) -> bool:
        return not self.opened_at and timezone.now() <= self.deadline


def new_token() -> str:
    return secrets.token_urlsafe(32)


class VendorLink(models.Model):
    """A vendor's private link. A lead can read the token, so the portal also needs a passphrase."""

    class Mailed(models.TextChoices):
        SENT = "sent", "Sent by mail"
        NOT_SET_UP = "not_set_up", "Not sent, because mail is not set up"
        FAILED = "failed", "Not sent, because the mail server did not take it"
        NO_ADDRESS = "no_address", "Not sent, because the vendor has no email address"

    offer = models.OneToOneField(Offer, models.PROTECT, related_name="link")
    token = EncryptedField(max_length=200, unique=True, default=new_token)
    passphrase_hash = models.CharField(max_length=200, blank=True)
    #: Counts the resets of the passphrase. What was sealed under an earlier one is not shown.
    resets = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    #: Whether the latest invitation or reminder was mailed.
    mailed = models.CharField(max_length=20, choices=Mailed, blank=True)
    mailed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Link of {self.offer}"

    def get_absolute_url(self) -> str:
        return reverse("portal", args=[self.token])

    @staticmethod
    def for_offer(offer: Offer) -> "VendorLink | None":
        return getattr(offer, "link", None)

    of = for_offer

    @property
    def url(self) -> str:
        return settings.SITE_URL + self.get_absolute_url()

    @property
    def is_readable(self) -> bool:
        """False once the key that it was encrypted with is lost."""
        return not encryption.is_encrypted(self.token)

    @property
    def is_live(self) -> bool:
        return self.is_readable and not self.revoked_at and timezone.now() <= self.expires_at


class AnswerDraft(models.Model):
    """A form as it was typed, errors included. The vendor and the buyer each have their own."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="drafts")
    by_vendor = models.BooleanField()
    typed = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_draft_a_side", fields=["offer", "by_vendor"])
        ]

    def __str__(self) -> str:
        return f"Draft for {self.offer}"


class Attachment(models.Model):
    """A file in a vendor's draft. It becomes evidence when an offer that holds it is opened."""

    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="attachments")
    gate = models.PositiveSmallIntegerField(null=True)
    question = models.CharField(max_length=60, blank=True)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.file.name

    def discard(self) -> None:
        """Delete it, and its file unless a submission holds that."""
        file = self.file
        self.delete()
        if not Submission.objects.filter(files=file).exists():
            file.delete()
            transaction.on_commit(lambda: file.content.delete(save=False))


class Submission(AppendOnlyModel):
    """A sealed offer, and its receipt. Only the latest is ever opened, as an `OfferRevision`."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="submissions")
    content = models.JSONField()
    salt = models.CharField(max_length=32, default=canonical.new_salt)
    spec = models.ForeignKey(SpecVersion, models.PROTECT, related_name="+")
    files = models.ManyToManyField(StoredFile, related_name="+")
    #: The vendor will not revise it, so the opening need not wait for the deadline.
    is_final = models.BooleanField(default=False)
    #: `VendorLink.resets` at the time.
    resets = models.PositiveIntegerField()
    submitted_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Receipt {self.receipt}"

    @cached_property
    def bid(self) -> Bid:
        return Bid.model_validate(self.content)

    @property
    def commitment(self) -> str:
        return canonical.commitment(self.content, self.salt)

    @property
    def receipt(self) -> str:
        code = self.commitment.upper()
        return f"{code[:4]}-{code[4:8]}-{code[8:12]}"


class Clarification(models.Model):
    """A vendor's question. Once it is answered, every vendor reads `wording` and `answer`."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="clarifications")
    question = models.TextField()
    asked_at = models.DateTimeField(default=timezone.now)
    #: The question without anything that tells who asked.
    wording = models.TextField(blank=True)
    answer = models.TextField(blank=True)
    answered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    answered_at = models.DateTimeField(null=True)
    #: Set for a question that the lead will not answer. It can still be answered later.
    is_set_aside = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.question


class EvidenceRequest(models.Model):
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="evidence_requests")
    gate = models.PositiveSmallIntegerField()
    message = models.TextField()
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    requested_at = models.DateTimeField(default=timezone.now)
    reply = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["gate", "pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_open_request_a_gate",
                fields=["offer", "gate"],
                condition=Q(answered_at=None),
            )
        ]

    def __str__(self) -> str:
        return f"Request on gate {self.gate}"
