"""What people add to a delivery beside its data."""

from django.db import models
from django.utils import timezone

from core.models import AppendOnlyModel, StoredFile, User
from pilots.models.deliveries import Batch, Delivery
from pilots.rules.evidence import Count
from pilots.rules.pipeline import GATES
from pilots.rules.trials import TrialResults


class Imported(AppendOnlyModel):
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.file.name


class LabelAudit(Imported):
    """The latest counts. The record names those that it replaced."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="label_audits")
    hits = models.PositiveIntegerField()
    total = models.PositiveIntegerField()
    #: What its rows name: the batch's number or None, and the episode or else the item.
    names = models.JSONField(default=list)

    @property
    def count(self) -> Count:
        return Count(hits=self.hits, total=self.total)


class TrialSet(Imported):
    """The latest for the whole delivery counts. One for a batch or a source is a probe."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="trial_sets")
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="+")
    #: A site, rig or operator, such as "site:Leeds".
    source = models.CharField(max_length=220, blank=True)
    content = models.JSONField()
    #: The address of the training run, such as its page in an experiment tracker.
    link = models.URLField(max_length=1000, blank=True, default="", db_default="")
    #: Added to a lot that was already accepted, so no part of its verdict or its payment.
    after_acceptance = models.BooleanField(default=False, db_default=False)

    @property
    def scope(self) -> str:
        """What a probe was trained on. Blank for the whole delivery."""
        kind, _, name = self.source.partition(":")
        if name.casefold().startswith(f"{kind} "):
            return name
        return f"{kind.capitalize()} {name}" if name else str(self.batch or "")

    @property
    def results(self) -> TrialResults:
        return TrialResults.model_validate(self.content)


class LoaderTime(models.Model):
    """Time that an engineer spent on getting the delivery into the training code."""

    HOURS_A_DAY = 8

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="loader_times")
    hours = models.DecimalField(max_digits=6, decimal_places=2)
    note = models.TextField(blank=True)
    logged_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    logged_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.hours} hours"


class Waiver(AppendOnlyModel):
    """Accepts one missed requirement, as long as the measurement gets no worse."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="waivers")
    requirement = models.CharField(max_length=60)
    #: The breach as it read when it was waived.
    description = models.TextField()
    #: The `Measured` that it rested on. None for a batch's checksums.
    measured = models.JSONField(null=True)
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.reason


class StageCount(AppendOnlyModel):
    """What went into a later stage of the yield tree, and what came out.

    The latest counts. One into which nothing went clears the stage.
    """

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="stage_counts")
    stage = models.CharField(max_length=20)
    went_in = models.PositiveIntegerField()
    came_out = models.PositiveIntegerField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.came_out} of {self.went_in}"


class Attestation(AppendOnlyModel):
    """A person's finding on a gate's condition or a contract's term. The latest applies."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="attestations")
    condition = models.CharField(max_length=30)
    holds = models.BooleanField()
    note = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.note


class BatchReturn(AppendOnlyModel):
    """A failed pipeline gate has sent the batch to the stage before. It counts for nothing."""

    batch = models.OneToOneField(Batch, models.PROTECT, related_name="returned")
    gate = models.CharField(max_length=20)
    #: The conditions that it failed, as they read then.
    faults = models.JSONField()
    microseconds = models.PositiveBigIntegerField()
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Returned to {GATES[self.gate][1]}"
