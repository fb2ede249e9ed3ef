"""Runners, and their training runs of pilots and lots."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, FileSerializer
from core.errors import DomainError
from pilots import access as pilots_access
from pilots.access import HANDLERS
from procurement.api.purchases import JobSerializer
from training import access
from training.exports import run_files
from training.models import RunFile, TrainingRun
from training.rules.runners import LARGEST_SEED, USUAL_SEED, Provenance
from training.selectors import runners
from training.selectors import runs as selectors
from training.services import runs


class TrainingRunInput(serializers.Serializer[Any]):
    runner = serializers.CharField(max_length=50, help_text="A name from `runners/`.")
    own_episodes = serializers.IntegerField(
        min_value=1,
        default=None,
        allow_null=True,
        help_text="A probe dataset. The baseline is this and the lots accepted before this one.",
    )
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=USUAL_SEED)
    fix_lag = serializers.BooleanField(default=True)
    merge = serializers.BooleanField(
        default=False, help_text="Whether to merge episodes whose robots or conventions differ."
    )


class RunnerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    time_limit_minutes = serializers.FloatField()
    evaluates = serializers.BooleanField(help_text="False if it gives checkpoints and no trials.")


class RunFileSerializer(serializers.ModelSerializer[RunFile]):
    kind = serializers.CharField()
    file = FileSerializer()

    class Meta:
        model = RunFile
        fields = ["kind", "file"]


class TrainingRunSerializer(serializers.ModelSerializer[TrainingRun]):
    job = JobSerializer()
    provenance = DocumentField(Provenance, allow_null=True)
    files = RunFileSerializer(many=True)
    sentence = serializers.SerializerMethodField(help_text="Its trials in words, or blank.")

    class Meta:
        model = TrainingRun
        fields = [
            *("id", "delivery", "number", "runner", "runner_title", "seed", "own_episodes"),
            *("earlier_lots", "fix_lag", "merge", "started_by", "started_at", "finished_at"),
            *("job", "provenance", "files", "trials", "sentence", "not_imported"),
        ]

    def get_sentence(self, run: TrainingRun) -> str:
        found = selectors.comparison(run)
        return found.sentence if found else ""


class Runners(Endpoint):
    serializer_class = RunnerSerializer

    @extend_schema(responses=RunnerSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the runners. They are registered in a file on the server, never by the API."""
        found = runners.registered().items()
        return self.many([{"name": name, **runner.to_json()} for name, runner in found])


class TrainingRuns(Endpoint):
    serializer_class = TrainingRunSerializer

    @extend_schema(responses=TrainingRunSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the training runs of a delivery, the newest first."""
        return self.many(selectors.of_delivery(pilots_access.delivery(self.actor, delivery_id)))

    @extend_schema(request=TrainingRunInput, responses={201: TrainingRunSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Start a training run. Poll it until its job has ended."""
        delivery = pilots_access.delivery(self.actor, delivery_id, *HANDLERS)
        body = self.read(TrainingRunInput)
        if key := body["own_episodes"]:
            body["own_episodes"] = delivery.purchase.probe_datasets.filter(pk=key).first()
            if not body["own_episodes"]:
                message = "Choose episodes that were added to this purchase."
                raise DomainError.at("own_episodes", message)
        return self.one(runs.start(actor=self.actor, delivery=delivery, **body), status=201)


class OneTrainingRun(Endpoint):
    serializer_class = TrainingRunSerializer

    def get(self, request: Request, run_id: int) -> Response:
        """Read a training run."""
        return self.one(access.training_run(self.actor, run_id))


class Stopping(Endpoint):
    serializer_class = TrainingRunSerializer

    @extend_schema(request=None)
    def post(self, request: Request, run_id: int) -> Response:
        """Stop a training run, with everything that its command started."""
        run = access.training_run(self.actor, run_id, *HANDLERS)
        return self.one(runs.stop(actor=self.actor, run=run))


class TrainingRunFile(Download):
    @extend_schema(
        parameters=[
            OpenApiParameter("kind", str, "path", enum=[run_files.LOG, *RunFile.Kind.values])
        ],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, run_id: int, kind: str) -> HttpResponseBase:
        """Download a checkpoint, a manifest, the trials, or the log so far."""
        return run_files.file(access.run_file(self.actor, run_id, kind), kind)
