import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import Job, StoredFile, User
from pilots.models import Delivery
from procurement.models import Offer, Purchase
from training.rules.set_options import SetOptions


class TrainingSet(models.Model):
    """The usable episodes of some of a vendor's deliveries, as they stood when it was written."""

    class State(models.TextChoices):
        WRITING = "writing", "Being written"
        MIXED = "mixed", "Needs a choice"
        READY = "ready", "Ready"
        DELETED = "deleted", "Deleted"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="training_sets")
    number = models.PositiveIntegerField()
    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    deliveries = models.ManyToManyField(Delivery, related_name="training_sets")
    chosen = models.JSONField()
    state = models.CharField(max_length=20, choices=State, default=State.WRITING)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")

    #: Where robots or conventions differ: what `MixedRobots` said, and what a person then chose.
    mixed = models.JSONField(default=dict)
    group = models.PositiveIntegerField(null=True)
    merge = models.BooleanField(default=False)

    #: The manifest without its lists. It and the manifest outlive the dataset's files.
    summary = models.JSONField(default=dict)
    manifest = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    size = models.PositiveBigIntegerField(default=0)

    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    deleted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(name="training_set_number", fields=["offer", "number"])
        ]

    def __str__(self) -> str:
        return f"{self.offer} · {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("training_set", args=[self.pk])

    @property
    def title(self) -> str:
        return f"Training set {self.number}"

    @property
    def in_words(self) -> str:
        return f"{self.title.lower()} of {self.offer}"

    @property
    def purchase(self) -> Purchase:
        return self.offer.purchase

    @property
    def options(self) -> SetOptions:
        return SetOptions.model_validate(self.chosen)

    @property
    def folder(self) -> Path:
        return (settings.DATA_DIR / "training-sets" / self.uuid.hex).resolve()

    @property
    def has_files(self) -> bool:
        """Backups leave them out, since they can be written again."""
        return self.state == self.State.READY and self.folder.is_dir()


class SetEpisode(models.Model):
    """An episode that a set holds, as it was known then. Regrouping clips replaces `Episode`s."""

    training_set = models.ForeignKey(TrainingSet, models.PROTECT, "episodes", db_index=False)
    #: Its `episode_index` in the dataset.
    index = models.PositiveIntegerField()
    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    site = models.CharField(max_length=200, blank=True)
    operator = models.CharField(max_length=200, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["training_set_id", "index"]
        constraints = [
            models.UniqueConstraint(name="set_episode_index", fields=["training_set", "index"])
        ]

    def __str__(self) -> str:
        return f"Episode {self.index} of {self.training_set}"
