from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.models import AppendOnlyModel, User
from procurement.models import Offer
from scorecards.rules.rubric import TOP


class AgreedMark(AppendOnlyModel):
    """What was agreed on one criterion of one offer. The latest row is the one in force."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="agreed_marks")
    criterion = models.CharField(max_length=60)
    #: Ids of the scorecards that it reconciles. It lapses when others count.
    basis = models.JSONField()
    #: None where only words were saved.
    mark = models.PositiveSmallIntegerField(null=True)
    reason = models.TextField(blank=True)
    #: Meant for the vendor, who never sees `reason`.
    comment = models.TextField(blank=True)
    #: Set by the third person in a deadlock.
    is_ruling = models.BooleanField(default=False)
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(name="agreed_mark_on_scale", condition=Q(mark__lte=TOP))
        ]

    def __str__(self) -> str:
        return f"{self.criterion} of {self.offer}"


class AgreementDraft(models.Model):
    """What an offer's deciders have typed and not yet recorded. It stays out of the chain."""

    offer = models.OneToOneField(Offer, models.PROTECT, related_name="agreement_draft")
    #: A digest of the scorecards and the referral that it was typed under. It lapses with them.
    basis = models.CharField(max_length=64)
    #: By the names of the form's fields, and only where it differs from what is recorded.
    typed = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Draft agreement on {self.offer}"


class Confirmation(AppendOnlyModel):
    """One person's approval of all of an offer's agreed marks. It is void once they change."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="mark_confirmations")
    person = models.ForeignKey(User, models.PROTECT, related_name="+")
    fingerprint = models.CharField(max_length=64)
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.person} on {self.offer}"


class Referral(AppendOnlyModel):
    """A deadlock, handed to somebody who did not score the offer."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="referrals")
    referee = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: As on `AgreedMark`.
    basis = models.JSONField()
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.offer}, to {self.referee}"
