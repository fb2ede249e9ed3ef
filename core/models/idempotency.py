from datetime import timedelta

from django.db import models
from django.utils import timezone


class KeyedRequest(models.Model):
    """A POST that came with an idempotency key. It is inserted with the request's first change."""

    KEPT_FOR = timedelta(hours=24)

    #: A keyed hash of the caller and their key.
    key = models.CharField(max_length=64, primary_key=True)
    #: A keyed hash of the path and the body.
    fingerprint = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    #: Encrypted, since it may show a new token or a link. Empty until the request has ended.
    answer = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.key

    @classmethod
    def prune(cls) -> None:
        cls.objects.filter(created_at__lt=timezone.now() - cls.KEPT_FOR).delete()
