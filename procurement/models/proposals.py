"""Files that a vendor sent outside the portal, and requests for the answers that they lack."""

from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import StoredFile, User
from procurement.models.offers import Offer
from procurement.rules.proposals.price_sheet import PriceMapping
from sheets.documents import Contents


class ProposalFile(models.Model):
    """Like a draft, it is the leads' alone. It becomes evidence once the offer is received."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="proposal_files")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    #: What was read from the file.
    content = models.JSONField()
    #: A `PriceMapping`, once a lead has pointed at the columns of a price table.
    price_columns = models.JSONField(null=True)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.file.name

    def get_absolute_url(self) -> str:
        return f"{reverse('offer_enter', args=[self.offer_id])}?file={self.pk}"

    @cached_property
    def contents(self) -> Contents:
        return Contents.from_json(self.content)

    @property
    def problem(self) -> str:
        """Why all or part of it was not read, or ""."""
        cause = self.contents.problem
        return cause if self.contents.blocks else f"{self} is attached, but is unreadable. {cause}"

    @property
    def mapping(self) -> PriceMapping | None:
        return PriceMapping.model_validate(self.price_columns) if self.price_columns else None


class AnswerRequest(models.Model):
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="answer_requests")
    #: Of the answer fields that were blank.
    keys = models.JSONField()
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    requested_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_open_answer_request", fields=["offer"], condition=Q(answered_at=None)
            )
        ]

    def __str__(self) -> str:
        return f"Request for answers from {self.offer}"
