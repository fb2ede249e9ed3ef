"""Probes, and the buyer's own episodes that they are run against."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, FileSerializer
from core.errors import DomainError
from inspection.probe import HarmedChannel, ProbeFinding
from pilots import access as pilots_access
from procurement import access as procurement_access
from procurement.api.purchases import JobSerializer
from training import access
from training.models import Probe, ProbeDataset
from training.rules.probes import ProbeResult
from training.selectors import probes as selectors
from training.services import probes


class ProbeDatasetInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    file = serializers.FileField(required=False, help_text="An archive, or one recording.")
    location = serializers.CharField(
        max_length=1000, default="", allow_blank=True, help_text="Or a folder on the server."
    )


class ProbeStartInput(serializers.Serializer[Any]):
    reference = serializers.IntegerField(min_value=1, help_text="A probe dataset, to test on.")
    baseline = serializers.IntegerField(
        min_value=1,
        default=None,
        allow_null=True,
        help_text="A probe dataset, to train on. Without it, each part is added to the rest.",
    )
    camera = serializers.CharField(max_length=200, default="", allow_blank=True)
    link = serializers.CharField(default="", allow_blank=True, help_text="To your training run.")


class ProbeDatasetSerializer(serializers.ModelSerializer[ProbeDataset]):
    file = FileSerializer(allow_null=True)

    class Meta:
        model = ProbeDataset
        fields = ["id", "name", "file", "folder", "added_by", "added_at"]


class HarmedChannelSerializer(serializers.Serializer[HarmedChannel]):
    name = serializers.CharField()
    change = serializers.FloatField()
    cause = serializers.CharField(help_text="`reversed`, `rescaled` or blank.")


class ProbeFindingSerializer(serializers.Serializer[ProbeFinding]):
    name = serializers.CharField()
    change = serializers.FloatField(
        allow_null=True, help_text="In held-out action error, as a fraction. Lower is better."
    )
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    verdict = serializers.CharField(help_text="`helps`, `no_clear_effect` or `hurts`.")
    abstained = serializers.CharField(help_text="Why the probe cannot tell, or blank.")
    sentence = serializers.CharField()
    channels = HarmedChannelSerializer(many=True)
    episodes = serializers.IntegerField()
    sampled = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())


class ProbeResultSerializer(serializers.Serializer[ProbeResult]):
    whole = ProbeFindingSerializer(allow_null=True)
    parts = serializers.DictField(
        child=ProbeFindingSerializer(many=True), help_text="By `batch`, `operator`, `rig`, `site`."
    )
    comparisons = serializers.DictField(
        child=serializers.CharField(),
        help_text="Which of each kind of part clearly differ. Verdicts alone can differ by luck.",
    )
    notes = serializers.ListField(child=serializers.CharField())


class PolicyProbeSerializer(serializers.ModelSerializer[Probe]):
    job = JobSerializer()
    result = ProbeResultSerializer(allow_null=True)

    class Meta:
        model = Probe
        fields = [
            *("id", "delivery", "reference", "baseline", "camera", "link"),
            *("started_by", "started_at", "job", "result"),
        ]


class ProbeDatasets(Endpoint):
    serializer_class = ProbeDatasetSerializer
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(responses=ProbeDatasetSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List your own episodes that probes can use."""
        purchase = procurement_access.purchase(self.actor, purchase_id)
        return self.many(purchase.probe_datasets.select_related("file"))

    @extend_schema(request=ProbeDatasetInput, responses={201: ProbeDatasetSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Add episodes of your own, as a reference or a baseline for probes."""
        purchase = procurement_access.purchase(self.actor, purchase_id, *pilots_access.HANDLERS)
        body = self.read(ProbeDatasetInput)
        return self.one(probes.add_dataset(actor=self.actor, purchase=purchase, **body), status=201)


class Probes(Endpoint):
    serializer_class = PolicyProbeSerializer

    @extend_schema(responses=PolicyProbeSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the probes of a delivery, oldest first."""
        delivery = pilots_access.delivery(self.actor, delivery_id)
        return self.many(delivery.probes.select_related("job"))

    @extend_schema(request=ProbeStartInput, responses={201: PolicyProbeSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Start a probe. It has a `result` once its job is done."""
        delivery = pilots_access.delivery(self.actor, delivery_id, *pilots_access.HANDLERS)
        body = self.read(ProbeStartInput)
        datasets = delivery.purchase.probe_datasets.in_bulk()
        for field in ("reference", "baseline"):
            if body[field] and body[field] not in datasets:
                raise DomainError.at(field, "Choose episodes that were added to this purchase.")
            body[field] = datasets.get(body[field])
        return self.one(probes.start(actor=self.actor, delivery=delivery, **body), status=201)


class OneProbe(Endpoint):
    serializer_class = PolicyProbeSerializer

    def get(self, request: Request, probe_id: int) -> Response:
        """Read a probe."""
        return self.one(access.probe(self.actor, probe_id))


class ProbesByVendor(Endpoint):
    serializer_class = PolicyProbeSerializer

    @extend_schema(responses=PolicyProbeSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the latest probe against a baseline of each delivery of a purchase."""
        purchase = procurement_access.purchase(self.actor, purchase_id)
        deliveries = pilots_access.deliveries(self.actor, purchase).order_by("offer", "pk")
        return self.many(selectors.by_vendor(deliveries))
