from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import AppendOnlyModel, Job, StoredFile, User
from pilots.models import Delivery
from procurement.models import Purchase
from training.rules.probes import ProbeResult


class ProbeDataset(AppendOnlyModel):
    """Episodes of the buyer's own: a probe's reference or its baseline."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="probe_datasets")
    name = models.CharField(max_length=200)
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    #: On the server, and read where it lies.
    folder = models.TextField(blank=True)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="probe_dataset_name", fields=["purchase", "name"]),
            models.CheckConstraint(
                name="probe_dataset_file_or_folder",
                condition=Q(file=None) & ~Q(folder="") | ~Q(file=None) & Q(folder=""),
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Probe(models.Model):
    """Evidence on a delivery. It is no part of any verdict, record or payment."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="probes")
    reference = models.ForeignKey(ProbeDataset, models.PROTECT, related_name="+")
    #: Without one, each part is added to the rest of the delivery.
    baseline = models.ForeignKey(ProbeDataset, models.PROTECT, null=True, related_name="+")
    camera = models.CharField(max_length=200, blank=True)
    link = models.URLField(max_length=1000, blank=True)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    #: A `ProbeResult`, once the job is done.
    content = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Probe of {self.delivery.in_words}"

    def get_absolute_url(self) -> str:
        return reverse("probe", args=[self.pk])

    @property
    def result(self) -> ProbeResult | None:
        return ProbeResult.from_json(self.content) if self.content else None
