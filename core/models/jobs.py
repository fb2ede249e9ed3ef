from django.db import models
from django.utils import timezone

from core.models.audit import Chain


class Job(models.Model):
    """Slow work. This row holds its state; the broker only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting for a worker"
        RUNNING = "running", "Running"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    class Queue(models.TextChoices):
        # Each has its own worker, so that hours of decoding never hold up a PDF.
        GENERAL = "general"
        INSPECTION = "inspection"
        #: Training runs, which a machine with a GPU can take.
        PROBE = "probe"

    PENDING = (State.QUEUED, State.RUNNING)

    task = models.CharField(max_length=100)
    label = models.CharField(max_length=200)
    args = models.JSONField(default=dict)
    queue = models.CharField(max_length=20, choices=Queue, default=Queue.GENERAL)
    chain = models.ForeignKey(Chain, models.PROTECT, null=True, related_name="jobs")

    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    #: Rises with each claim. A worker that holds an older number may no longer write.
    attempt = models.PositiveIntegerField(default=0)
    #: `attempt` as it was at the last retry by hand. Only later ones count against an outage.
    attempts_before_retry = models.PositiveIntegerField(default=0, db_default=0)
    losses = models.PositiveIntegerField(default=0)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    note = models.CharField(max_length=200, blank=True)
    #: Why it failed; or, while it is pending, why it was postponed.
    error = models.TextField(blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    retried_at = models.DateTimeField(null=True)
    #: In the future while the job is postponed.
    woken_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(name="job_state_queue", fields=["state", "queue"])]

    def __str__(self) -> str:
        return self.label

    @property
    def is_pending(self) -> bool:
        return self.state in self.PENDING
