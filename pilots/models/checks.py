import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import Job, User
from core.models.fields import EncryptedField
from pilots.models.deliveries import Batch
from pilots.models.episodes import Episode, StoredFindings
from pilots.rules.tally import CAUSES


class DatasetCheck(models.Model):
    """An inspection outside any purchase. Only its owner sees it, and no chain records it."""

    class State(models.TextChoices):
        UPLOADING = "uploading", "Upload not finished"
        ARRIVED = "arrived", "Arrived"

    owner = models.ForeignKey(User, models.PROTECT, related_name="dataset_checks")
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=20, choices=State, default=State.ARRIVED)

    # As in a `Batch`, which it can become.
    source = models.CharField(max_length=20, choices=Batch.Source)
    name = models.CharField(max_length=1000)
    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    resume_key = models.CharField(max_length=200, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    received = models.PositiveBigIntegerField(default=0)
    received_at = models.DateTimeField(default=timezone.now)
    sha256 = models.CharField(max_length=64, blank=True)
    path = models.TextField(blank=True)
    hub = models.JSONField(default=dict)
    hub_token = EncryptedField(max_length=1000, blank=True)

    #: Draws a sample from the Hub.
    seed = models.CharField(max_length=100, blank=True)
    #: An `Acceptance`, where a spec was given.
    acceptance = models.JSONField(null=True)
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    #: The inspection's report without its episodes. Empty until the job is done.
    report = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.hub.get("repo") or self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset_check", args=[self.pk])

    @property
    def status(self) -> str:
        if self.job is None:
            return "uploading"
        if self.report:
            return "done"
        return "checking" if self.job.is_pending else "failed"

    @property
    def folder(self) -> Path:
        """Beside those of batches, so that backups and pruning treat both alike."""
        return (settings.DATA_DIR / "deliveries" / self.uuid.hex).resolve()

    @property
    def sent_file(self) -> Path:
        return self.folder / "sent"

    @property
    def root(self) -> Path:
        return self.folder / self.path

    @property
    def profile(self) -> dict[str, object]:
        return (self.acceptance or {}).get("profile", {})


class CheckedEpisode(models.Model):
    dataset = models.ForeignKey(
        DatasetCheck, models.CASCADE, related_name="episodes", db_index=False
    )
    index = models.PositiveIntegerField()
    name = models.CharField(max_length=200)
    task = models.CharField(max_length=200, blank=True)
    #: None where the format has no rate.
    seconds = models.FloatField(null=True)
    outcome = models.CharField(max_length=20, choices=Episode.Status)
    cause = models.CharField(max_length=200, blank=True)
    #: An `inspection.Entry`.
    entry = models.JSONField()
    cameras = models.JSONField(default=list)
    findings: "models.JSONField[StoredFindings, StoredFindings]" = models.JSONField(default=dict)

    class Meta:
        ordering = ["dataset_id", "index"]
        constraints = [
            models.UniqueConstraint(name="checked_episode_index", fields=["dataset", "index"])
        ]

    def __str__(self) -> str:
        return f"Episode {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("checked_episode", args=[self.dataset_id, self.index])

    @property
    def cause_label(self) -> str:
        return CAUSES.get(self.cause, self.cause)

    @property
    def reason(self) -> str:
        return self.findings[self.cause]["reason"] if self.cause in self.findings else ""
