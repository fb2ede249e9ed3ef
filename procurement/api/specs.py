from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from procurement import access
from procurement.models import Role, SpecDraft, SpecVersion
from procurement.rules.spec import Spec
from procurement.services import specs


class SpecDraftSerializer(serializers.Serializer[SpecDraft]):
    spec = DocumentField(Spec, source="document")
    revision = serializers.IntegerField(help_text="Send back the one that you read.")


class PublishInput(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the draft that you checked.")
    reason = serializers.CharField(default="", help_text="Needed after the first version.")
    wording_only = serializers.BooleanField(default=False)
    questions = serializers.ListField(child=serializers.CharField(), default=list)


class SpecVersionSerializer(serializers.ModelSerializer[SpecVersion]):
    spec = DocumentField(Spec, source="document")

    class Meta:
        model = SpecVersion
        fields = ["number", "spec", "reason", "published_by", "published_at"]


class Draft(Endpoint):
    serializer_class = SpecDraftSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        return self.one(access.purchase(self.actor, purchase_id).spec_draft)

    def put(self, request: Request, purchase_id: int) -> Response:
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
        return self.many(access.purchase(self.actor, purchase_id).spec_versions.all())

    @extend_schema(request=PublishInput, responses={201: SpecVersionSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Publish the draft as the next version."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        version = specs.publish(actor=self.actor, purchase=purchase, **self.read(PublishInput))
        return self.one(version, status=201)
