from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from pilots import access
from pilots.services import hub
from procurement.models import Role


class CardEvidenceInput(serializers.Serializer[Any]):
    gates = serializers.ListField(child=serializers.IntegerField(), default=list(hub.GATES))


class CardEvidenceSerializer(serializers.Serializer[Any]):
    evidence = serializers.ListField(child=serializers.IntegerField(), help_text="Their ids.")


class CardAsEvidence(Endpoint):
    serializer_class = CardEvidenceSerializer

    @extend_schema(request=CardEvidenceInput, responses={201: CardEvidenceSerializer})
    def post(self, request: Request, batch_id: int) -> Response:
        """Add a Hub dataset's card and licence as evidence on gate 7, gate 10 or both."""
        batch = access.batch(self.actor, batch_id, Role.LEAD)
        body = self.read(CardEvidenceInput)
        added = hub.add_card_as_evidence(actor=self.actor, batch=batch, **body)
        return self.one({"evidence": [each.pk for each in added]}, status=201)
