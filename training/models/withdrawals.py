from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import User
from pilots.models import Delivery
from procurement.models import Offer
from sheets.words import count
from training.rules.labels import with_kind


class ConsentWithdrawal(models.Model):
    """Keeps an operator's, a site's or some listed episodes out of training sets."""

    class By(models.TextChoices):
        OPERATOR = "operator", "Operator"
        SITE = "site", "Site"
        EPISODES = "episodes", "Episodes"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="consent_withdrawals")
    by = models.CharField(max_length=20, choices=By)
    #: Of the operator or the site. It covers later deliveries too.
    name = models.CharField(max_length=200, blank=True)
    delivery = models.ForeignKey(Delivery, models.PROTECT, null=True, related_name="+")
    #: The vendor's ids, within `delivery`.
    episodes = models.JSONField(default=list)
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    lifted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    lifted_at = models.DateTimeField(null=True)
    lifting_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.CheckConstraint(
                name="withdrawal_names_its_subject",
                condition=Q(by="episodes", name="") & ~Q(delivery=None)
                | ~Q(by="episodes") & ~Q(name="") & Q(delivery=None),
            ),
            models.CheckConstraint(
                name="withdrawal_lifted_by_somebody",
                condition=Q(lifted_at=None, lifted_by=None)
                | ~Q(lifted_at=None) & ~Q(lifted_by=None),
            ),
        ]

    def __str__(self) -> str:
        if self.delivery:
            return f"{count(len(self.episodes), 'episode')} of {self.delivery.title.lower()}"
        return with_kind(self.get_by_display(), self.name)

    def get_absolute_url(self) -> str:
        return reverse("consent_withdrawal", args=[self.pk])
