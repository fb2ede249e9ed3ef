"""What people have been told by mail, so that nothing that waits is mailed twice."""

from django.db import models
from django.utils import timezone

from core.models.audit import Chain
from core.models.people import User


class Notice(models.Model):
    """One thing that waits for one person. The row lasts as long as the thing waits."""

    person = models.ForeignKey(User, models.CASCADE, related_name="+")
    #: No constraint, whose check would wait for the chain's lock.
    chain = models.ForeignKey(Chain, models.CASCADE, db_constraint=False, related_name="+")
    topic = models.TextField()
    since = models.DateTimeField(default=timezone.now)
    #: Mailed, or passed over for somebody who gets no mail.
    settled = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_notice_a_topic", fields=["person", "chain", "topic"])
        ]

    def __str__(self) -> str:
        return self.topic


class Mention(models.Model):
    """A service has just sent its own mail about a stage or a page, which settles its notices."""

    person = models.ForeignKey(User, models.CASCADE, related_name="+")
    chain = models.ForeignKey(Chain, models.CASCADE, related_name="+")
    #: A stage, or the path of a page.
    about = models.TextField()

    def __str__(self) -> str:
        return self.about
