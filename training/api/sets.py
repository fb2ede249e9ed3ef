from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, FileSerializer
from core.api.queries import by_id
from pilots.access import HANDLERS
from procurement import access as procurement_access
from procurement.api.purchases import JobSerializer
from procurement.models import Role
from training import access
from training.exports import set_files
from training.models import TrainingSet
from training.rules.set_options import SetOptions
from training.selectors import sets, withdrawals
from training.services import sets as services


class TrainingSetInput(serializers.Serializer[Any]):
    deliveries = serializers.ListField(
        child=by_id("A pilot or a lot."), required=False, help_text="Default: every accepted lot."
    )
    options = DocumentField(SetOptions, required=False)


class GroupChoiceInput(serializers.Serializer[Any]):
    group = by_id("The number of the group to write. Null merges them all.", allow_null=True)


class EpisodeGroupSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    episodes = serializers.IntegerField()
    seconds = serializers.FloatField()
    origins = serializers.ListField(child=serializers.CharField())
    differences = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Pairs of what differs and this group's value.",
    )


class TrainingSetSerializer(serializers.ModelSerializer[TrainingSet]):
    options = DocumentField(SetOptions, source="shown_options")
    job = JobSerializer(allow_null=True)
    groups = EpisodeGroupSerializer(
        source="mixed.groups", many=True, default=list, help_text="Where the episodes differ."
    )
    can_merge = serializers.BooleanField(source="mixed.can_merge", default=False)
    episodes = serializers.IntegerField(source="summary.total_episodes", allow_null=True)
    hours = serializers.FloatField(source="summary.hours", allow_null=True)
    left_out = serializers.IntegerField(source="summary.total_left_out", allow_null=True)
    shifts_ms = serializers.DictField(
        source="summary.shifts_ms", child=serializers.FloatField(), default=dict
    )
    withdrawn_episodes = serializers.IntegerField(help_text="Any of these stops its download.")
    has_files = serializers.BooleanField()
    manifest = FileSerializer(allow_null=True)

    class Meta:
        model = TrainingSet
        fields = [
            *("id", "offer", "number", "state", "deliveries", "options", "job"),
            *("groups", "can_merge", "group", "merge"),
            *("episodes", "hours", "left_out", "shifts_ms", "withdrawn_episodes"),
            *("has_files", "size", "manifest", "made_by", "made_at", "deleted_at"),
        ]


class SetEndpoint(Endpoint):
    serializer_class = TrainingSetSerializer

    def completed(self, found: list[TrainingSet]) -> list[TrainingSet]:
        """With the two values that depend on more than the row. All are of one offer."""
        if not found:
            return found
        offer = found[0].offer
        withdrawn = withdrawals.counted(found, withdrawals.held(offer))
        by_task = [each for each in found if each.options.hold_out_by == "task"]
        hides = bool(by_task and sets.blind_to(self.actor, list(sets.sources(offer))))
        for each in found:
            hidden: dict[str, Any] = {"hold_out_names": []} if hides and each in by_task else {}
            vars(each).update(
                withdrawn_episodes=withdrawn[each.pk],
                shown_options=each.options.model_copy(update=hidden),
            )
        return found

    def answer(self, training_set: TrainingSet, status: int = 200) -> Response:
        return self.one(self.completed([training_set])[0], status=status)


class TrainingSets(SetEndpoint):
    @extend_schema(responses=TrainingSetSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List a vendor's training sets, the newest first."""
        page = self.page(sets.listed(procurement_access.offer(self.actor, offer_id)))
        return self.get_paginated_response(self.rows(self.completed(page)))

    @extend_schema(request=TrainingSetInput, responses={201: TrainingSetSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Start writing a training set. Poll it until its state changes or its job fails."""
        offer = procurement_access.offer(self.actor, offer_id, *HANDLERS)
        body = self.read(TrainingSetInput)
        return self.answer(services.request(actor=self.actor, offer=offer, **body), 201)


class OneTrainingSet(SetEndpoint):
    def get(self, request: Request, set_id: int) -> Response:
        """Read a training set."""
        return self.answer(access.training_set(self.actor, set_id))

    @extend_schema(responses={200: TrainingSetSerializer})
    def delete(self, request: Request, set_id: int) -> Response:
        """Stop a training set and delete its files. Its manifest is kept."""
        training_set = access.training_set(self.actor, set_id, Role.LEAD)
        return self.answer(services.delete(actor=self.actor, training_set=training_set))


class GroupChoice(SetEndpoint):
    @extend_schema(request=GroupChoiceInput)
    def post(self, request: Request, set_id: int) -> Response:
        """Choose the episodes of a set whose robots or conventions differ."""
        found = access.training_set(self.actor, set_id, *HANDLERS)
        body = self.read(GroupChoiceInput)
        return self.answer(services.choose(actor=self.actor, training_set=found, **body))


class Repetition(SetEndpoint):
    @extend_schema(request=None, responses={201: TrainingSetSerializer})
    def post(self, request: Request, set_id: int) -> Response:
        """Make a training set again, from the episodes that are usable now."""
        found = access.training_set(self.actor, set_id, *HANDLERS)
        return self.answer(services.repeat(actor=self.actor, training_set=found), 201)


class Dataset(Download):
    def get(self, request: Request, set_id: int) -> HttpResponseBase:
        """Download the LeRobot dataset as a tar. `Range: bytes=N-` resumes it."""
        training_set = access.set_content(self.actor, set_id, *HANDLERS)
        return set_files.dataset(training_set, request.headers)


class Manifest(Download):
    @extend_schema(
        parameters=[OpenApiParameter("extension", str, "path", enum=["json", "csv", "xlsx"])],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, set_id: int, extension: str) -> HttpResponseBase:
        """Download the manifest as JSON, CSV or XLSX."""
        return set_files.manifest(access.set_content(self.actor, set_id), extension)


class DatasetCard(Download):
    def get(self, request: Request, set_id: int) -> HttpResponseBase:
        """Download the dataset card as Markdown."""
        return set_files.dataset_card(access.set_content(self.actor, set_id))
