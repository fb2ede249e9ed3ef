import json
import uuid
from functools import cached_property
from typing import Any

from django.db import models

from core.models.people import User
from core.rules.chain import GENESIS


class AppendOnlyModel(models.Model):
    """Rows that the database itself refuses to update or delete; see `core.db.triggers`."""

    class Meta:
        abstract = True


class Chain(models.Model):
    """A hash chain: one for each purchase, and one for the installation's people.

    Its row is also the lock that every change to its subject takes.
    """

    INSTALLATION = uuid.UUID(int=0)

    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    length = models.PositiveIntegerField(default=0)
    head = models.CharField(max_length=64, default=GENESIS)
    #: Rises with every change to the subject, logged or not, which outdates its summary.
    revision = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.uuid)


class Entry(AppendOnlyModel):
    """One event. `text` is exactly what was hashed; the other columns repeat it for queries."""

    chain = models.ForeignKey(Chain, models.PROTECT, related_name="entries")
    number = models.PositiveIntegerField()
    at = models.DateTimeField()
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=60)
    text = models.TextField()
    hash = models.CharField(max_length=64)

    class Meta:
        ordering = ["chain_id", "number"]
        constraints = [models.UniqueConstraint(name="entry_number", fields=["chain", "number"])]

    def __str__(self) -> str:
        return self.summary

    @cached_property
    def content(self) -> dict[str, Any]:
        return json.loads(self.text)

    @property
    def summary(self) -> str:
        return self.content["summary"]

    @property
    def actor_name(self) -> str:
        """The name at the time, which a later renaming does not change."""
        return self.content["actor"]["name"]
