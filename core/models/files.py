import uuid

from django.db import models
from django.utils import timezone


def _storage_name(instance: models.Model, filename: str) -> str:
    # The uploader's file name is text to show, never part of a path.
    name = uuid.uuid4().hex
    return f"{name[:2]}/{name}"


class StoredFile(models.Model):
    """A file that never changes. Whatever points at it decides who may read it."""

    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    content = models.FileField(upload_to=_storage_name)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
