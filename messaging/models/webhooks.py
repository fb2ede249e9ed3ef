import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models.fields import EncryptedField
from core.revisions import revision_of
from messaging.rules import events
from procurement.models import Purchase


class Destination(models.Model):
    """An address that gets messages. It never changes, since leads agree to share with it."""

    class Kind(models.TextChoices):
        WEBHOOK = "webhook", "Signed webhook"
        SLACK = "slack", "Slack"

    name = models.CharField(max_length=120)
    kind = models.CharField(max_length=20, choices=Kind)
    #: Whoever knows a Slack address can post to it, so only `host` is ever shown.
    url = EncryptedField(max_length=1500)
    host = models.CharField(max_length=253)
    secret = EncryptedField(max_length=200, blank=True)
    #: Also signs for a while after it was replaced.
    old_secret = EncryptedField(max_length=200, blank=True)
    old_secret_until = models.DateTimeField(null=True)
    #: Keys of `rules.events.TYPES`.
    events = models.JSONField()
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("destination", args=[self.pk])

    @property
    def revision(self) -> int:
        return revision_of(self.name, self.is_active, *self.events)

    @property
    def secrets(self) -> list[str]:
        overlaps = self.old_secret_until and self.old_secret_until > timezone.now()
        return [self.secret, self.old_secret] if overlaps else [self.secret]


class Sharing(models.Model):
    """A lead's choice of what one destination learns. Without a row it is `DEFAULT`."""

    class Level(models.TextChoices):
        NOTHING = "nothing", "Nothing"
        LINK = "link", "A link only"
        DETAILS = "details", "Details"

    DEFAULT = Level.LINK

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="+")
    destination = models.ForeignKey(Destination, models.CASCADE, related_name="sharings")
    level = models.CharField(max_length=20, choices=Level)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_sharing", fields=["purchase", "destination"])
        ]

    def __str__(self) -> str:
        return self.get_level_display()


class Message(models.Model):
    """One event for one destination. Every attempt sends the same id and body."""

    class State(models.TextChoices):
        PENDING = "pending", "Waiting"
        DELIVERED = "delivered", "Delivered"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="messages")
    #: None for a test.
    purchase = models.ForeignKey(Purchase, models.PROTECT, null=True, related_name="+")
    uuid = models.UUIDField(default=uuid.uuid4)
    type = models.CharField(max_length=40)
    has_details = models.BooleanField(default=False)
    #: What it says, for the purchase's team. The administrator's log leaves it out.
    text = models.TextField()
    body = models.TextField()
    state = models.CharField(max_length=20, choices=State, default=State.PENDING)
    tries = models.PositiveIntegerField(default=0)
    #: While it is pending, when a job is next queued for it.
    due_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(name="messages_due", fields=["state", "due_at"])]

    def __str__(self) -> str:
        return "Test message" if self.type == events.TEST else events.TYPES[self.type][1]

    @property
    def webhook_id(self) -> str:
        return f"msg_{self.uuid.hex}"

    @property
    def tone(self) -> str:
        tones = {"pending": "busy", "delivered": "good", "failed": "bad", "cancelled": "off"}
        return tones[self.state]

    @property
    def state_in_words(self) -> str:
        is_retrying = self.state == self.State.PENDING and self.tries
        return "Will retry" if is_retrying else self.get_state_display()


class Attempt(models.Model):
    message = models.ForeignKey(Message, models.CASCADE, related_name="attempts")
    at = models.DateTimeField(default=timezone.now)
    #: None where no answer came.
    status = models.PositiveSmallIntegerField(null=True)
    #: In Tengate's own words. The receiver's are never kept.
    outcome = models.CharField(max_length=300)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.outcome


class ChainPosition(models.Model):
    """How many entries of a purchase's chain have been looked through for decisions."""

    purchase = models.OneToOneField(
        Purchase, models.CASCADE, primary_key=True, related_name="announced"
    )
    length = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.length} entries of {self.purchase}"


class KnownStep(models.Model):
    """Lasts as long as the step waits, so that it is announced once."""

    purchase = models.ForeignKey(Purchase, models.CASCADE, related_name="+")
    topic = models.TextField()
    since = models.DateTimeField(default=timezone.now)
    announced = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_known_step", fields=["purchase", "topic"])]

    def __str__(self) -> str:
        return self.topic
