from io import BytesIO
from typing import Any

from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint
from core.errors import DomainError
from core.http.requests import attachment
from core.services.files import read_yaml
from procurement.models import Criteria, Role, Stage
from scorecards import access
from scorecards.models import CriteriaDraft
from scorecards.rules import editing
from scorecards.rules.rubric import Rubric
from scorecards.selectors import results
from scorecards.services import rubrics


def _anchor(mark: int) -> serializers.DecimalField:
    text = f"The cost of a usable hour that earns a {mark} on price."
    return serializers.DecimalField(18, 6, min_value=0, required=False, help_text=text)


class CriteriaDraftInput(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the draft that you read.")
    required_gates = serializers.ListField(child=serializers.IntegerField(), required=False)
    rubric = DocumentField(Rubric, required=False)
    start_from = serializers.CharField(required=False, help_text="A key from /rubrics/.")
    best_price = _anchor(5)
    worst_price = _anchor(0)


class CriteriaLockInput(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the draft that you checked.")
    reason = serializers.CharField(default="", help_text="Needed after the first version.")
    wording_only = serializers.BooleanField(default=False)


class SavedRubricInput(serializers.Serializer[Any]):
    rubric = DocumentField(Rubric, help_text="It is saved under its title, without price anchors.")


class RubricFileInput(serializers.Serializer[Any]):
    file = serializers.FileField()


class CriteriaDraftSerializer(serializers.Serializer[CriteriaDraft]):
    revision = serializers.IntegerField()
    required_gates = serializers.ListField(child=serializers.IntegerField())
    rubric = DocumentField(Rubric, source="lockable", allow_null=True)
    gaps = serializers.ListField(child=serializers.CharField(), help_text="What stops the lock.")


class CriteriaSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="lock.number")
    required_gates = serializers.ListField(
        child=serializers.IntegerField(), source="lock.required_gates"
    )
    rubric = DocumentField(Rubric, allow_null=True)
    rubric_hash = serializers.CharField(source="lock.rubric_hash")
    locked_by = serializers.IntegerField(source="lock.locked_by_id")
    locked_at = serializers.DateTimeField(source="lock.locked_at")


class LibraryRubricSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="A preset's name, or a saved rubric's id.")
    rubric = DocumentField(Rubric)


class Draft(Endpoint):
    serializer_class = CriteriaDraftSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the draft of the criteria."""
        return self.one(
            access.draft(access.purchase(self.actor, purchase_id, stage=Stage.CRITERIA))
        )

    @extend_schema(request=CriteriaDraftInput)
    def patch(self, request: Request, purchase_id: int) -> Response:
        """Change the draft of the criteria. What you leave out stays as it is."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD, stage=Stage.CRITERIA)
        body = self.read(CriteriaDraftInput)
        rubric = body.get("rubric") or access.draft(purchase).rubric
        best, worst = (
            body.get("best_price", rubric.best_price),
            body.get("worst_price", rubric.worst_price),
        )
        if key := body.get("start_from"):
            starts = access.starting_rubrics(self.actor)
            if key not in starts:
                raise DomainError.at("start_from", f"There is no rubric with the key “{key}”.")
            rubric = starts[key]
        draft = rubrics.save_draft(
            actor=self.actor,
            purchase=purchase,
            revision=body["revision"],
            required_gates=body.get("required_gates"),
            rubric=editing.with_anchors(rubric, best, worst),
        )
        return self.one(draft)


class Locked(Endpoint):
    serializer_class = CriteriaSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the criteria in force."""
        if lock := access.purchase(self.actor, purchase_id, stage=Stage.CRITERIA).criteria:
            return self.one(_shown(lock))
        raise Http404

    @extend_schema(request=CriteriaLockInput, responses={201: CriteriaSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Lock the draft. After the first time, this is an amendment."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD, stage=Stage.CRITERIA)
        lock = rubrics.lock(actor=self.actor, purchase=purchase, **self.read(CriteriaLockInput))
        return self.one(_shown(lock), status=201)


class Library(Endpoint):
    serializer_class = LibraryRubricSerializer

    @extend_schema(responses=LibraryRubricSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the preset rubrics, then the saved ones."""
        starts = access.starting_rubrics(self.actor)
        return self.many([{"key": key, "rubric": rubric} for key, rubric in starts.items()])

    @extend_schema(request=SavedRubricInput, responses={201: LibraryRubricSerializer})
    def post(self, request: Request) -> Response:
        """Save a rubric for other purchases."""
        rubric = self.read(SavedRubricInput)["rubric"]
        saved = rubrics.save_to_library(actor=self.actor, name=rubric.title, rubric=rubric)
        return self.one({"key": saved.pk, "rubric": saved.rubric}, status=201)


class LibraryImport(Endpoint):
    serializer_class = LibraryRubricSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=RubricFileInput, responses={201: LibraryRubricSerializer})
    def post(self, request: Request) -> Response:
        """Save a rubric from a YAML file."""
        rubric = read_yaml(self.read(RubricFileInput)["file"], Rubric)
        saved = rubrics.save_to_library(actor=self.actor, name=rubric.title, rubric=rubric)
        return self.one({"key": saved.pk, "rubric": saved.rubric}, status=201)


class LibraryYaml(Download):
    def get(self, request: Request, key: str) -> HttpResponseBase:
        """Download a preset or saved rubric as YAML."""
        rubric = access.starting_rubric(self.actor, key)
        return attachment(BytesIO(rubric.to_yaml().encode()), f"{key}.yaml")


class Saved(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, rubric_id: int) -> Response:
        """Remove a saved rubric. Purchases keep their own copies."""
        rubrics.remove_from_library(
            actor=self.actor, saved=access.saved_rubric(self.actor, rubric_id)
        )
        return Response(status=204)


def _shown(lock: Criteria) -> dict[str, object]:
    return {"lock": lock, "rubric": results.rubric_of(lock.purchase)}
