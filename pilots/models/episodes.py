from decimal import Decimal

from django.db import models
from django.db.models import Case, F, Q, Value, When
from django.urls import reverse
from django.utils import timezone

from core.models import AppendOnlyModel, Job, User
from inspection.checks.findings import StoredFinding
from inspection.measurement_types import Rows, Video
from pilots.models.deliveries import Batch, Delivery
from pilots.rules.tally import CAUSES

StoredFindings = dict[str, StoredFinding]
#: The microseconds of an episode that are usable, if the episode is.
WORKED = F("microseconds") - F("long_pause_microseconds")
#: The episodes that lose their long pauses to the cause `PAUSES`, and nothing to another cause.
PAUSED = Q(status__in=("usable", "unverified"), cause="", long_pause_microseconds__gt=0)


class EpisodeQuerySet(models.QuerySet["Episode"]):
    def kept(self) -> "EpisodeQuerySet":
        return self.exclude(checked=Episode.Status.RETURNED)

    def counted(self) -> "EpisodeQuerySet":
        return self.kept().exclude(checked=Episode.Status.REPEAT)


class Episode(models.Model):
    """Kept narrow, since tens of thousands are filtered and summed. `Reading` holds the bulk."""

    class Status(models.TextChoices):
        USABLE = "usable", "Usable"
        REJECTED = "rejected", "Rejected"
        UNVERIFIED = "unverified", "Unverified"
        REPEAT = "repeat", "Repeat"
        RETURNED = "returned", "Returned"

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="episodes", db_index=False)
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="episodes", db_index=False)
    #: Its place in the batch, from 0.
    index = models.PositiveIntegerField()
    #: The vendor's id, which another batch may use again.
    name = models.CharField(max_length=200)
    task = models.CharField(max_length=200, blank=True)
    site = models.CharField(max_length=200, blank=True)
    operator = models.CharField(max_length=200, blank=True)
    rig = models.CharField(max_length=200, blank=True)
    #: Whole numbers add up exactly on both databases.
    microseconds = models.PositiveBigIntegerField(default=0)
    #: The part of that in which nothing moves. None where it was not measured.
    idle_microseconds = models.PositiveBigIntegerField(null=True)
    #: The part of that beyond the longest pause that counts. It is never usable.
    long_pause_microseconds = models.PositiveBigIntegerField(default=0, db_default=0)
    fingerprint = models.CharField(max_length=64, blank=True)

    #: What the checks say under the plan, with the first that failed.
    checked = models.CharField(max_length=20, choices=Status, default=Status.UNVERIFIED)
    failed = models.CharField(max_length=200, blank=True)
    #: The checks that warn or fail, as `readings.flagged` writes them. Filtering the findings
    #: themselves would parse the JSON of every reading.
    flagged = models.TextField(blank=True, default="", db_default="")
    #: A `rules.timing.Timing`, where the recording's labels change over time.
    timing = models.JSONField(null=True)
    #: A person's ruling, which overrides `checked`.
    ruled = models.CharField(max_length=20, choices=Status, blank=True)
    #: Why reviewers rejected it. Only `selectors.review` takes it into the yield.
    rejected_in_review = models.CharField(max_length=200, blank=True)
    #: After the checks and any ruling, and before review.
    status = models.GeneratedField(
        expression=Case(When(Q(ruled="") | Q(checked="repeat"), F("checked")), default=F("ruled")),
        output_field=models.CharField(max_length=20, choices=Status),
        db_persist=True,
    )
    #: What its hours are charged to, if they are lost.
    cause = models.GeneratedField(
        expression=Case(
            When(checked="repeat", then=Value("")),
            When(Q(checked="rejected") & ~Q(ruled="usable"), F("failed")),
            When(ruled="rejected", then=Value("ruling")),
            When(~Q(rejected_in_review=""), Value("review")),
            default=Value(""),
        ),
        output_field=models.CharField(max_length=200),
        db_persist=True,
    )

    objects = EpisodeQuerySet.as_manager()

    class Meta:
        ordering = ["batch_id", "index"]
        constraints = [models.UniqueConstraint(name="episode_index", fields=["batch", "index"])]
        indexes = [models.Index(name="episode_order", fields=["delivery", "batch", "index"])]

    def __str__(self) -> str:
        return f"Episode {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("episode", args=[self.pk])

    @property
    def seconds(self) -> Decimal:
        return Decimal(self.microseconds).scaleb(-6)

    @property
    def idle_seconds(self) -> Decimal | None:
        idle = self.idle_microseconds
        return None if idle is None else Decimal(idle).scaleb(-6)

    @property
    def long_pause_seconds(self) -> Decimal:
        return Decimal(self.long_pause_microseconds).scaleb(-6)

    @property
    def usable_seconds(self) -> Decimal:
        usable = self.outcome == self.Status.USABLE
        return self.seconds - self.long_pause_seconds if usable else Decimal(0)

    @property
    def counts(self) -> bool:
        return self.checked not in (self.Status.REPEAT, self.Status.RETURNED)

    @property
    def outcome(self) -> str:
        """`status`, with the reviewers' verdict."""
        return self.Status.REJECTED if self.cause else self.status

    @property
    def cause_label(self) -> str:
        return CAUSES.get(self.cause, self.cause)


class Reading(models.Model):
    """What was measured on an episode. One from a QA sheet has none."""

    episode = models.OneToOneField(
        Episode, models.PROTECT, primary_key=True, related_name="reading"
    )
    #: An `inspection.Entry`.
    entry = models.JSONField()
    rows: "models.JSONField[Rows | None, Rows | None]" = models.JSONField(null=True)
    filmed = models.BooleanField(default=False)
    video: "models.JSONField[Video | None, Video | None]" = models.JSONField(null=True)
    #: By the name of the check.
    findings: "models.JSONField[StoredFindings, StoredFindings]" = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Reading of {self.episode}"


class Ruling(AppendOnlyModel):
    """A person's decision that overrides the checks. The latest holds."""

    episode = models.ForeignKey(Episode, models.PROTECT, related_name="rulings")
    usable = models.BooleanField()
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.reason


class ChunkQuerySet(models.QuerySet["Chunk"]):
    def unfinished(self) -> "ChunkQuerySet":
        """Nothing waits for a batch that could not be opened."""
        return self.filter(done_at=None).exclude(batch__state=Batch.State.FAILED)


class Chunk(models.Model):
    """One job's share of an inspection. It is done in the transaction that holds its results."""

    class Step(models.IntegerChoices):
        # In the order in which they are handed to workers.
        OPEN = 1, "Opening the batch"
        ROWS = 2, "Reading the rows"
        JUDGE = 3, "Judging the episodes"
        VIDEO = 4, "Decoding the video"
        FILES = 5, "Hashing the files"

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="chunks")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="chunks")
    step = models.PositiveSmallIntegerField(choices=Step)
    episode_ids = models.JSONField(default=list)
    size = models.PositiveIntegerField(default=0)
    #: None until its turn comes.
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    done_at = models.DateTimeField(null=True)

    objects = ChunkQuerySet.as_manager()

    class Meta:
        ordering = ["step", "pk"]

    def __str__(self) -> str:
        return self.get_step_display()
