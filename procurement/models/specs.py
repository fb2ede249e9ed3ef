from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.models import AppendOnlyModel, User
from procurement.models.purchases import Amendment, Purchase
from procurement.rules.drafting import Removal
from procurement.rules.spec import Spec


class SpecDraft(models.Model):
    """The working copy. It outlives publishing, and is where the next version starts."""

    purchase = models.OneToOneField(Purchase, models.PROTECT, related_name="spec_draft")
    content = models.JSONField()
    #: What was taken out in the editor and can be put back, the latest last.
    removed = models.JSONField(default=list)
    revision = models.PositiveIntegerField(default=1)
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return "Draft"

    @property
    def document(self) -> Spec:
        return Spec.model_validate(self.content)

    @property
    def removals(self) -> list[Removal]:
        return [Removal.model_validate(item) for item in self.removed]


class SpecVersion(AppendOnlyModel):
    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="spec_versions")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    reason = models.TextField(blank=True)
    #: None for the first version, and for a correction of wording.
    amendment = models.OneToOneField(Amendment, models.PROTECT, null=True, related_name="+")
    published_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    published_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["purchase_id", "number"]
        constraints = [models.UniqueConstraint(name="spec_number", fields=["purchase", "number"])]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @cached_property
    def document(self) -> Spec:
        return Spec.model_validate(self.content)


class ModelRelease(models.Model):
    """A model that was trained on data bought to one version of the spec."""

    version = models.ForeignKey(SpecVersion, models.PROTECT, related_name="releases")
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(name="release_once", fields=["version", "name"])]

    def __str__(self) -> str:
        return self.name


class SpecComment(models.Model):
    """A colleague's remark on the draft. No vendor sees it."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="spec_comments")
    #: The section's heading at the time; blank for the whole spec.
    section = models.CharField(max_length=200, blank=True)
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    resolved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    resolved_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                name="comment_resolved_by_somebody",
                condition=Q(resolved_by=None, resolved_at=None)
                | ~Q(resolved_by=None) & ~Q(resolved_at=None),
            )
        ]

    def __str__(self) -> str:
        return f"Comment by {self.author}"
