from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, RevisionField
from core.api.queries import Filter, Has, Query, by_id
from core.services.files import read_yaml
from procurement import access
from procurement.access import specs as spec_access
from procurement.api.purchases import PurchaseInput, PurchaseSerializer
from procurement.exports import spec_files
from procurement.models import Role, SpecDraft, SpecVersion
from procurement.models.specs import ModelRelease, SpecComment
from procurement.rules import spec_changes
from procurement.rules.spec import Spec
from procurement.selectors import defaults
from procurement.services import spec_notes, specs


class SpecDraftSerializer(serializers.Serializer[SpecDraft]):
    spec = DocumentField(Spec, source="document")
    revision = RevisionField()


class PublishInput(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the draft that you checked.")
    reason = serializers.CharField(default="", help_text="Needed after the first version.")
    wording_only = serializers.BooleanField(default=False)
    questions = serializers.ListField(child=serializers.CharField(), default=list)


class SpecFileInput(serializers.Serializer[Any]):
    file = serializers.FileField()
    revision = serializers.IntegerField(help_text="Of the draft that it replaces.")


class SpecChangesQuery(Query):
    old = serializers.IntegerField(default=None, help_text="A version. Default: the draft.")
    new = serializers.IntegerField(default=None, help_text="A version. Default: the draft.")


class SpecChangesSerializer(serializers.Serializer[Any]):
    changes = serializers.ListField(child=DocumentField(spec_changes.SpecChange))


class ModelReleaseSerializer(serializers.ModelSerializer[ModelRelease]):
    class Meta:
        model = ModelRelease
        fields = ["id", "name"]


class SpecCommentSerializer(serializers.ModelSerializer[SpecComment]):
    class Meta:
        model = SpecComment
        read_only_fields = ["id", "author", "made_at", "resolved_by", "resolved_at"]
        fields = ["section", "text", *read_only_fields]


class SpecVersionSerializer(serializers.ModelSerializer[SpecVersion]):
    spec = DocumentField(Spec, source="document")
    releases = ModelReleaseSerializer(many=True)

    class Meta:
        model = SpecVersion
        fields = [
            "purchase",
            "number",
            "spec",
            "reason",
            "releases",
            "published_by",
            "published_at",
        ]


class StarterSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    spec = DocumentField(Spec)


class SpecCommentFilter(Filter):
    author = by_id("A person.")
    resolved = Has("resolved_at")


class SpecFilter(Filter):
    purchase = by_id("A purchase.")
    release = serializers.CharField(source="releases__name", help_text="A model release's name.")


class Draft(Endpoint):
    serializer_class = SpecDraftSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the draft of the spec."""
        return self.one(access.purchase(self.actor, purchase_id).spec_draft)

    def put(self, request: Request, purchase_id: int) -> Response:
        """Replace the draft of the spec."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        body = self.read(SpecDraftSerializer)
        draft = specs.save_draft(
            actor=self.actor, purchase=purchase, spec=body["document"], revision=body["revision"]
        )
        return self.one(draft)


class Versions(Endpoint):
    serializer_class = SpecVersionSerializer

    @extend_schema(responses=SpecVersionSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List a spec's published versions."""
        purchase = access.purchase(self.actor, purchase_id)
        return self.many(purchase.spec_versions.prefetch_related("releases"))

    @extend_schema(request=PublishInput, responses={201: SpecVersionSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Publish the draft as the next version."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        version = specs.publish(actor=self.actor, purchase=purchase, **self.read(PublishInput))
        return self.one(version, status=201)


class Version(Endpoint):
    serializer_class = SpecVersionSerializer

    def get(self, request: Request, purchase_id: int, number: int) -> Response:
        """Read a published version."""
        purchase = access.purchase(self.actor, purchase_id)
        return self.one(access.spec_version(self.actor, purchase, number))


class Library(Endpoint):
    serializer_class = SpecVersionSerializer
    query_class = SpecFilter

    @extend_schema(responses=SpecVersionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the published specs of all your purchases, newest first."""
        return self.many(spec_access.versions(self.actor))


class Starters(Endpoint):
    serializer_class = StarterSerializer

    @extend_schema(responses=StarterSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the specs that a purchase can start from."""
        return self.many(
            [{"name": key, "spec": defaults.starter(key)} for key in defaults.STARTERS]
        )


class DraftImport(Endpoint):
    serializer_class = SpecDraftSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=SpecFileInput)
    def post(self, request: Request, purchase_id: int) -> Response:
        """Replace the draft with a YAML file."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        body = self.read(SpecFileInput)
        spec = read_yaml(body["file"], Spec)
        return self.one(
            specs.save_draft(
                actor=self.actor, purchase=purchase, spec=spec, revision=body["revision"]
            )
        )


class Pdf(Download):
    def get(
        self, request: Request, purchase_id: int, number: int | None = None
    ) -> HttpResponseBase:
        """Download the spec as PDF."""
        purchase = access.purchase(self.actor, purchase_id)
        return spec_files.pdf(spec_access.source(self.actor, purchase, number))


class Yaml(Download):
    def get(
        self, request: Request, purchase_id: int, number: int | None = None
    ) -> HttpResponseBase:
        """Download the spec as YAML."""
        purchase = access.purchase(self.actor, purchase_id)
        return spec_files.yaml(spec_access.source(self.actor, purchase, number))


class Changes(Endpoint):
    serializer_class = SpecChangesSerializer
    query_class = SpecChangesQuery

    def get(self, request: Request, purchase_id: int) -> Response:
        """Compare two versions of a spec."""
        purchase = access.purchase(self.actor, purchase_id)
        query = self.query()
        old, new = (
            spec_access.source(self.actor, purchase, query[side]).document
            for side in ("old", "new")
        )
        return self.one({"changes": spec_changes.between(old, new)})


class Reuse(Endpoint):
    serializer_class = PurchaseSerializer

    @extend_schema(request=PurchaseInput, responses={201: PurchaseSerializer})
    def post(self, request: Request, purchase_id: int, number: int) -> Response:
        """Start a purchase from this version, with the same questions."""
        version = access.spec_version(self.actor, access.purchase(self.actor, purchase_id), number)
        started = specs.reuse(actor=self.actor, version=version, **self.read(PurchaseInput))
        return self.one(started, status=201)


class Releases(Endpoint):
    serializer_class = ModelReleaseSerializer

    @extend_schema(responses={201: ModelReleaseSerializer})
    def post(self, request: Request, purchase_id: int, number: int) -> Response:
        """Tie the version to a model release."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        version = access.spec_version(self.actor, purchase, number)
        body = self.read(ModelReleaseSerializer)
        return self.one(
            spec_notes.tie_release(actor=self.actor, version=version, **body), status=201
        )


class Release(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, release_id: int) -> Response:
        """Untie a model release from its version."""
        release = spec_access.release(self.actor, release_id)
        spec_notes.untie_release(actor=self.actor, release=release)
        return Response(status=204)


class Comments(Endpoint):
    serializer_class = SpecCommentSerializer
    query_class = SpecCommentFilter

    @extend_schema(responses=SpecCommentSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the comments on a spec."""
        return self.many(spec_access.comments(self.actor, access.purchase(self.actor, purchase_id)))

    @extend_schema(responses={201: SpecCommentSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Comment on a spec."""
        purchase = access.purchase(self.actor, purchase_id)
        body = self.read(SpecCommentSerializer)
        return self.one(spec_notes.comment(actor=self.actor, purchase=purchase, **body), status=201)


class Resolution(Endpoint):
    serializer_class = SpecCommentSerializer

    @extend_schema(request=None)
    def post(self, request: Request, comment_id: int) -> Response:
        """Resolve a comment."""
        comment = spec_access.comment(self.actor, comment_id)
        spec_notes.resolve(actor=self.actor, comment=comment)
        return self.one(comment)
