from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import Job, StoredFile, User
from pilots.models import Delivery, TrialSet
from training.models.probes import ProbeDataset
from training.rules.runners import Provenance


class TrainingRun(models.Model):
    """A runner's training of two policies: on a baseline, and on that with a delivery added."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="training_runs")
    number = models.PositiveIntegerField()
    #: Its name in the file of runners. No command is ever read from the database.
    runner = models.CharField(max_length=50)
    runner_title = models.CharField(max_length=200)
    seed = models.PositiveIntegerField()
    #: With `earlier_lots`, the baseline.
    own_episodes = models.ForeignKey(ProbeDataset, models.PROTECT, null=True, related_name="+")
    earlier_lots = models.ManyToManyField(Delivery, related_name="+")
    fix_lag = models.BooleanField(default=True)
    merge = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)

    log = models.TextField(blank=True)
    #: A `Provenance`, once the datasets are written.
    content = models.JSONField(null=True)
    finished_at = models.DateTimeField(null=True)
    trials = models.ForeignKey(TrialSet, models.PROTECT, null=True, related_name="+")
    #: Why the trials that it wrote were not imported.
    not_imported = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="training_run_number", fields=["delivery", "number"])
        ]

    def __str__(self) -> str:
        return f"Training run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("training_run", args=[self.pk])

    @property
    def in_words(self) -> str:
        return f"training run {self.number} of {self.delivery.in_words}"

    @property
    def provenance(self) -> Provenance | None:
        return Provenance.model_validate(self.content) if self.content else None


class RunFile(models.Model):
    class Kind(models.TextChoices):
        BASELINE_CHECKPOINT = "baseline-checkpoint"
        CANDIDATE_CHECKPOINT = "candidate-checkpoint"
        TRIALS = "trials"
        BASELINE_MANIFEST = "baseline-manifest"
        CANDIDATE_MANIFEST = "candidate-manifest"

    run = models.ForeignKey(TrainingRun, models.PROTECT, "files", db_index=False)
    kind = models.CharField(max_length=30, choices=Kind)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(name="run_file_kind", fields=["run", "kind"])]

    def __str__(self) -> str:
        return self.get_kind_display()
