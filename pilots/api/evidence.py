from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, FileSerializer, ReasonInput, SheetInput
from core.api.queries import Filter, Has, by_id
from core.errors import DomainError
from core.services import sheet_files
from pilots import access
from pilots.models import Batch, Delivery, LabelAudit, LoaderTime, TrialSet, Waiver
from pilots.rules import tables, trials
from pilots.services import evidence
from procurement.models import Role

IMPORTED = ["id", "file", "added_by", "added_at"]


class ProbeInput(serializers.Serializer[Any]):
    batch = serializers.IntegerField(
        required=False, min_value=1, help_text="For a probe of one batch."
    )
    source = serializers.CharField(  # type: ignore[assignment]
        max_length=220,
        default="",
        help_text="For a probe of one source, as `site:NAME`, `rig:NAME` or `operator:NAME`.",
    )
    link = serializers.CharField(
        default="", allow_blank=True, help_text="The web address of the training run."
    )


class TrialSheetInput(SheetInput, ProbeInput):
    pass


class EvaluationsInput(ProbeInput):
    candidate = serializers.FileField()
    baseline = serializers.FileField()
    same_seed = serializers.BooleanField(default=False, help_text="Pair trials by their order.")


class LoaderTimeInput(serializers.Serializer[Any]):
    hours = serializers.DecimalField(6, 2, help_text="Eight make an engineer-day.")
    note = serializers.CharField(default="", allow_blank=True)


class WaiverInput(ReasonInput):
    requirement = serializers.CharField(help_text="The key of one of `inputs.breaches`.")


class LabelAuditSerializer(serializers.ModelSerializer[LabelAudit]):
    file = FileSerializer()

    class Meta:
        model = LabelAudit
        fields = [*IMPORTED, "hits", "total"]


class TrialSetSerializer(serializers.ModelSerializer[TrialSet]):
    file = FileSerializer()
    results = DocumentField(trials.TrialResults)

    class Meta:
        model = TrialSet
        fields = [*IMPORTED, "batch", "source", "results", "link", "after_acceptance"]


class LoaderTimeSerializer(serializers.ModelSerializer[LoaderTime]):
    class Meta:
        model = LoaderTime
        fields = ["id", "hours", "note", "logged_by", "logged_at"]


class WaiverSerializer(serializers.ModelSerializer[Waiver]):
    class Meta:
        model = Waiver
        fields = ["requirement", "description", "reason", "made_by", "made_at"]


class TrialSetFilter(Filter):
    batch = by_id("The batch that they probe.")
    probe = Has("batch", help_text="False for trials of the whole delivery.")


class LoaderTimeFilter(Filter):
    logged_by = by_id("A person.")


class LabelAudits(Endpoint):
    serializer_class = LabelAuditSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(responses=LabelAuditSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the label audits, the one that counts last."""
        return self.many(
            access.delivery(self.actor, delivery_id).label_audits.select_related("file")
        )

    @extend_schema(request=SheetInput, responses={201: LabelAuditSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Import a label audit. The latest counts."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(SheetInput)
        table = sheet_files.read(columns=tables.LABELS, **body)
        audit = evidence.add_label_audit(
            actor=self.actor, delivery=delivery, table=table, file=body["file"]
        )
        return self.one(audit, status=201)


class TrialSets(Endpoint):
    serializer_class = TrialSetSerializer
    query_class = TrialSetFilter
    parser_classes = [MultiPartParser]

    @extend_schema(responses=TrialSetSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the sets of policy trials, oldest first."""
        return self.many(access.delivery(self.actor, delivery_id).trial_sets.select_related("file"))

    @extend_schema(request=TrialSheetInput, responses={201: TrialSetSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Import a sheet of policy trials. The latest counts."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(TrialSheetInput)
        scope = {
            "batch": probed_batch(delivery, body.pop("batch", None)),
            "source": body.pop("source"),
            "link": body.pop("link"),
        }
        results = trials.from_table(sheet_files.read(columns=tables.TRIALS, **body))
        added = evidence.add_trials(
            actor=self.actor, delivery=delivery, trials=results, file=body["file"], **scope
        )
        return self.one(added, status=201)


class Evaluations(Endpoint):
    serializer_class = TrialSetSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=EvaluationsInput, responses={201: TrialSetSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Import policy trials from LeRobot's `eval_info.json` of each policy."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(EvaluationsInput)
        batch = probed_batch(delivery, body.pop("batch", None))
        added = evidence.add_evaluations(actor=self.actor, delivery=delivery, batch=batch, **body)
        return self.one(added, status=201)


class LoaderTimes(Endpoint):
    serializer_class = LoaderTimeSerializer
    query_class = LoaderTimeFilter

    @extend_schema(responses=LoaderTimeSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the time spent on loading a delivery."""
        return self.many(access.delivery(self.actor, delivery_id).loader_times.all())

    @extend_schema(request=LoaderTimeInput, responses={201: LoaderTimeSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Log time spent on loading a delivery."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(LoaderTimeInput)
        entry = evidence.log_loader_time(actor=self.actor, delivery=delivery, **body)
        return self.one(entry, status=201)


class OneLoaderTime(Endpoint):
    serializer_class = LoaderTimeSerializer

    def delete(self, request: Request, entry_id: int) -> Response:
        """Remove logged time."""
        entry = access.loader_time(self.actor, entry_id, *access.HANDLERS)
        evidence.remove_loader_time(actor=self.actor, entry=entry)
        return Response(status=204)


class Waivers(Endpoint):
    serializer_class = WaiverSerializer

    @extend_schema(responses=WaiverSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the waived requirements."""
        return self.many(access.delivery(self.actor, delivery_id).waivers.all())

    @extend_schema(request=WaiverInput, responses={201: WaiverSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Waive a required requirement that is measured out of its limit."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        body = self.read(WaiverInput)
        return self.one(evidence.waive(actor=self.actor, delivery=delivery, **body), status=201)


def probed_batch(delivery: Delivery, pk: int | None) -> Batch | None:
    found = delivery.batches.filter(pk=pk).first() if pk else None
    if pk and not found:
        raise DomainError.at("batch", f"This is not a batch of {delivery.in_words}.")
    return found
