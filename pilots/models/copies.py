from django.db import models
from django.urls import reverse

from inspection.copies.pairs import Stretch
from pilots.models.episodes import Episode


class CopyPair(models.Model):
    """An episode that is a copy of another of the same offer, or may be. Judging writes it."""

    episode = models.OneToOneField(Episode, models.PROTECT, primary_key=True, related_name="pair")
    #: The episode itself, where it repeats a stretch of its own.
    original = models.ForeignKey(Episode, models.PROTECT, related_name="+")
    #: An `inspection.copies.pairs.Pair`, without `original`.
    found = models.JSONField()
    #: Whether a person has overruled it. The episode is then no repeat.
    cleared = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.episode} beside its original"

    def get_absolute_url(self) -> str:
        return reverse("episode_pair", args=[self.pk])

    @property
    def is_loop(self) -> bool:
        return self.original_id == self.episode_id

    @property
    def is_exact(self) -> bool:
        return self.found["kind"] == "exact"

    @property
    def stretches(self) -> list[Stretch]:
        """Where the two match. Exact copies and replays do so from start to end."""
        whole = Stretch(0, float(self.episode.seconds), 0)
        return [Stretch(**each) for each in self.found["stretches"]] or [whole]

    @property
    def original_name(self) -> str:
        """For the middle of a sentence."""
        original = self.original
        if self.is_loop:
            return "an earlier stretch of itself"
        if original.batch_id == self.episode.batch_id:
            return f"episode {original.name}"
        place = f"{original.delivery.title.lower()}, batch {original.batch.number}"
        return f"episode {original.name} of {place}"
