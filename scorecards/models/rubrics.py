from functools import cached_property

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from core.models import AppendOnlyModel, User
from procurement.models import Criteria, Purchase, Stage
from scorecards.rules.rubric import Rubric


class CriteriaDraft(models.Model):
    """The working copy. It outlives the lock, and is where an amendment starts."""

    purchase = models.OneToOneField(Purchase, models.PROTECT, related_name="criteria_draft")
    required_gates = models.JSONField()
    content = models.JSONField()
    revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return "Draft"

    @property
    def rubric(self) -> Rubric:
        return Rubric.model_validate(self.content)

    @property
    def lockable(self) -> Rubric | None:
        """None where the approach has no scoring, and only the gate levels are locked."""
        return self.rubric if self.purchase.has_stage(Stage.SCORING) else None

    @property
    def gaps(self) -> list[str]:
        return self.rubric.gaps() if self.lockable else []


class RubricVersion(AppendOnlyModel):
    """The rubric whose hash one lock of the criteria holds."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="rubric_versions")
    criteria = models.OneToOneField(Criteria, models.PROTECT, related_name="+")
    content = models.JSONField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.rubric.title

    @cached_property
    def rubric(self) -> Rubric:
        return Rubric.model_validate(self.content)


class SavedRubric(models.Model):
    """For any colleague to start from. A purchase takes a copy."""

    name = models.CharField(max_length=200)
    content = models.JSONField()
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="saved_rubric_name")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def rubric(self) -> Rubric:
        return Rubric.model_validate(self.content)
