from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import User
from procurement.rules.questions import Bank


class QuestionBank(models.Model):
    """One of the team's own banks. A purchase takes a copy, which later changes leave alone."""

    content = models.JSONField()
    revision = models.PositiveIntegerField(default=1)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.content["title"]

    def get_absolute_url(self) -> str:
        return reverse("bank", args=[self.pk])

    @property
    def document(self) -> Bank:
        return Bank.model_validate(self.content)
