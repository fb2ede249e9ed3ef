"""Human review: what was drawn, what people said of it, and what they went by."""

from decimal import Decimal

from django.db import models
from django.utils import timezone

from core import canonical
from core.models import AppendOnlyModel, User
from pilots.models.deliveries import Delivery
from pilots.models.episodes import Episode
from pilots.models.evidence import Imported
from pilots.rules.agreement import unanimous
from pilots.rules.review_plan import GUIDANCE, ReviewAnswer
from pilots.rules.routing import CAUSES, PreLabel
from pilots.rules.tables import folded
from procurement.models import Purchase


class Draw(AppendOnlyModel):
    """Covers the usable episodes that no earlier draw did, and tops up earlier samples."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="draws")
    number = models.PositiveIntegerField()
    manifest = models.CharField(max_length=64)
    #: The keys of the episodes that it covers, by the pools of `rules.routing`.
    pools = models.JSONField()
    #: Whether the vendor gave labels for them.
    labelled = models.BooleanField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(name="draw_number", fields=["delivery", "number"])]

    def __str__(self) -> str:
        return f"Draw {self.number}"

    @property
    def episodes(self) -> list[int]:
        return [pk for pool in self.pools.values() for pk in pool]


class Abstention(AppendOnlyModel):
    """Somebody has chosen to see the vendor's labels, and so audits none of them."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="abstentions")
    person = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="one_abstention", fields=["delivery", "person"])
        ]

    def __str__(self) -> str:
        return f"{self.person} audits no labels"


class CalibrationRound(models.Model):
    """Everybody labels the same episodes. Nothing in it counts towards a metric."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="calibration_rounds")
    number = models.PositiveIntegerField()
    called_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    called_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Calibration round {self.number}"


class ReviewItem(models.Model):
    """An episode in the queue, with what is asked of it."""

    class Kind(models.TextChoices):
        SAMPLE = "sample", "Drawn or routed"
        GOLD = "gold", "Gold"
        CALIBRATION = "calibration", "Calibration"
        WITHDRAWN = "withdrawn", "Of a returned batch"

    class State(models.TextChoices):
        OPEN = "open", "Waiting for review"
        DISPUTED = "disputed", "Waiting for a ruling"
        SETTLED = "settled", "Settled"

    delivery = models.ForeignKey(
        Delivery, models.PROTECT, related_name="review_items", db_index=False
    )
    episode = models.ForeignKey(Episode, models.PROTECT, related_name="review_items")
    #: Its public id and its place in the queue. A serial number would reveal gold items.
    key = models.CharField(max_length=32, unique=True)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.SAMPLE)
    draw = models.ForeignKey(Draw, models.PROTECT, null=True, related_name="items")
    round = models.ForeignKey(CalibrationRound, models.PROTECT, null=True, related_name="items")
    #: Who knows a gold item's answer, and so is never given it.
    set_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    #: Why it was routed; blank if it came by chance.
    cause = models.CharField(max_length=20, blank=True)
    asks_usable = models.BooleanField()
    asks_label = models.BooleanField()
    vendor_label = models.CharField(max_length=200, blank=True)
    #: The pre-label, or else the vendor's label. Agreement is reported by it.
    class_name = models.CharField(max_length=200, blank=True)
    #: The labels on offer while the rubric lists no classes.
    choices = models.JSONField(default=list)
    passes = models.PositiveSmallIntegerField(default=1)
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    #: A `ReviewAnswer`: the one that it was settled with, or a gold item's known one.
    answered = models.JSONField(null=True)

    class Meta:
        ordering = ["key"]
        indexes = [models.Index(name="review_queue", fields=["delivery", "kind", "state", "key"])]

    def __str__(self) -> str:
        return f"Review of {self.episode}"

    @property
    def answer(self) -> ReviewAnswer:
        return ReviewAnswer.model_validate(self.answered or {})

    @property
    def label_is_right(self) -> bool:
        return folded(self.vendor_label) == folded(self.answer.label)

    @property
    def is_unanimous(self) -> bool:
        return unanimous(verdict.answer for verdict in self.verdicts.all())

    @property
    def why(self) -> str:
        return CAUSES.get(self.cause, "Drawn at random")


class Judgement(AppendOnlyModel):
    answered = models.JSONField()
    rubric_version = models.PositiveIntegerField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} by {self.made_by}"

    @property
    def answer(self) -> ReviewAnswer:
        return ReviewAnswer.model_validate(self.answered)


class ReviewVerdict(Judgement):
    """One pass. Nobody else may see it until its item is settled."""

    item = models.ForeignKey(ReviewItem, models.PROTECT, related_name="verdicts", db_index=False)
    salt = models.CharField(max_length=32, default=canonical.new_salt)

    class Meta(Judgement.Meta):
        constraints = [models.UniqueConstraint(name="one_pass_each", fields=["item", "made_by"])]

    @property
    def commitment(self) -> str:
        return canonical.commitment({"item": self.item.key, "answer": self.answered}, self.salt)


class Adjudication(Judgement):
    """Settles a disagreement, or corrects a settled item. The latest holds."""

    item = models.ForeignKey(ReviewItem, models.PROTECT, related_name="adjudications")
    reason = models.TextField()


class ReviewRubric(AppendOnlyModel):
    """What reviewers go by. It is the purchase's, so that every vendor is judged alike."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="review_rubrics")
    #: Version 1 is the built-in one, and has no row.
    version = models.PositiveIntegerField(default=1)
    guidance = models.TextField(default=GUIDANCE)
    classes = models.JSONField(default=list)
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="review_rubric_version", fields=["purchase", "version"])
        ]

    def __str__(self) -> str:
        return f"Rubric version {self.version}"

    @classmethod
    def in_force(cls, purchase: Purchase) -> "ReviewRubric":
        return cls.objects.filter(purchase=purchase).last() or cls()


class PreLabelSheet(Imported):
    """A model's first labels. A later sheet adds to the earlier ones."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="pre_label_sheets")
    #: Class, confidence and risk tier, by the episode's key.
    content = models.JSONField()
    #: A `rules.timing.Timing` by the episode's key, where the sheet gives times.
    timing = models.JSONField(default=dict)

    @classmethod
    def merged(cls, delivery: Delivery) -> dict[int, PreLabel]:
        returned = delivery.episodes.filter(checked=Episode.Status.RETURNED)
        gone = set(returned.values_list("pk", flat=True))
        return {
            int(pk): PreLabel(name, None if confidence is None else Decimal(confidence), tier)
            for sheet in cls.objects.filter(delivery=delivery)
            for pk, (name, confidence, tier) in sheet.content.items()
            if int(pk) not in gone
        }
