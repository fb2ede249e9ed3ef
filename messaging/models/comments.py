from dataclasses import dataclass

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import User
from messaging.rules.mentions import is_attempted
from pilots.models import Delivery, Episode
from procurement.models import Offer
from scorecards.models import Scorecard


@dataclass(frozen=True)
class Subject:
    """What is commented on: an offer, one of its gates, or an episode that its vendor sent."""

    offer: Offer
    gate: int | None = None
    episode: Episode | None = None

    def __str__(self) -> str:
        if self.episode:
            return f"episode {self.episode.name} from {self.offer}"
        return f"gate {self.gate} for {self.offer}" if self.gate else f"the offer of {self.offer}"

    @property
    def label(self) -> str:
        """For pages and mail. The audit chain keeps the words of `__str__`."""
        return str(self) if self.episode or self.gate else f"the offer from {self.offer}"

    @property
    def comments(self) -> models.QuerySet["Comment"]:
        return Comment.objects.filter(offer=self.offer, gate=self.gate, episode=self.episode)

    @property
    def url(self) -> str:
        return self._reverse("{}") + "#comments"

    @property
    def form_url(self) -> str:
        return self._reverse("{}_comments")

    def _reverse(self, route: str) -> str:
        if self.episode:
            return reverse(route.format("episode"), args=[self.episode.pk])
        if self.gate:
            return reverse(route.format("gate"), args=[self.offer.pk, self.gate])
        return reverse(route.format("offer"), args=[self.offer.pk])


class Comment(models.Model):
    """Read it through `access.comments.readable`, which holds back what would unblind somebody."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="+")
    gate = models.PositiveSmallIntegerField(null=True)
    #: Grouping clips again deletes episodes. Their comments then show on the offer.
    episode = models.ForeignKey(Episode, models.SET_NULL, null=True, related_name="+")
    episode_name = models.CharField(max_length=200, blank=True)
    delivery = models.ForeignKey(Delivery, models.PROTECT, null=True, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: Whether the author was a scorer, which giving up the role does not change.
    by_scorer = models.BooleanField(default=False)
    #: The author's, if they were marking the offer. The comment opens with its marks.
    scorecard = models.ForeignKey(Scorecard, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                name="comment_has_one_subject", condition=Q(gate=None) | Q(delivery=None)
            )
        ]

    def __str__(self) -> str:
        return f"Comment by {self.author}"

    @property
    def subject(self) -> Subject:
        return Subject(self.offer, self.gate, self.episode)

    @property
    def has_at_name(self) -> bool:
        return is_attempted(self.text)


class CommentMention(models.Model):
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="mentions")
    person = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: Mailed, or passed over for somebody who gets no mail.
    told = models.BooleanField(default=False)
    #: Taken off the person's Home.
    dismissed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(name="one_mention_each", fields=["comment", "person"])
        ]

    def __str__(self) -> str:
        return str(self.person)
