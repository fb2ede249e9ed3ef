from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Download, Endpoint
from core.api.queries import Query
from procurement import access
from procurement.access import counsel
from procurement.api.gates import GateLineSerializer
from procurement.api.rfp import EvidenceRequestSerializer
from procurement.exports import gate_packets
from procurement.models import Role
from procurement.rules.gates import NUMBERS
from procurement.selectors.answers import Answer, AnswerLine
from procurement.selectors.counsel import GateMaterial, OfferMaterial


class Numbers(serializers.RegexField):
    default_error_messages = {"invalid": "Give whole numbers with commas between them: 7,8."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(r"^[0-9]{1,9}(,[0-9]{1,9})*$", required=False, **kwargs)

    def run_validation(self, *args: Any, **kwargs: Any) -> list[int]:
        text = super().run_validation(*args, **kwargs)
        return [int(each) for each in text.split(",")]


class PacketQuery(Query):
    gates = Numbers(help_text="Such as `7,8`. By default those given to counsel, or else 7 and 8.")
    offers = Numbers(help_text="Ids, such as `3,5`. By default every offer that is in.")

    def validate_gates(self, numbers: list[int]) -> list[int]:
        if not set(numbers) <= set(NUMBERS):
            raise serializers.ValidationError("The gates are numbered from 1 to 10.")
        return numbers


class StatedValueSerializer(serializers.Serializer[AnswerLine]):
    name = serializers.CharField(source="label")
    value = serializers.CharField(help_text="With its unit. Blank where nothing was stated.")


class GateAnswerSerializer(serializers.Serializer[Answer]):
    question = serializers.CharField(source="question.text")
    values = StatedValueSerializer(many=True, source="lines")
    withheld = serializers.BooleanField()


class GateMaterialSerializer(serializers.Serializer[GateMaterial]):
    gate = GateLineSerializer(source="line")
    answers = GateAnswerSerializer(many=True)
    requests = EvidenceRequestSerializer(many=True)


class OfferMaterialSerializer(serializers.Serializer[OfferMaterial]):
    offer = serializers.IntegerField(source="offer.pk")
    vendor = serializers.CharField(source="offer.vendor.name")
    ruled_out = serializers.BooleanField()
    gates = GateMaterialSerializer(many=True)


@access.admits(Role.COUNSEL)
class CounselGates(Endpoint):
    serializer_class = OfferMaterialSerializer

    @extend_schema(responses=OfferMaterialSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List counsel's gates of each offer, with their evidence and no prices."""
        return self.many(counsel.material(self.actor, counsel.purchase(self.actor, purchase_id)))


@access.admits(Role.COUNSEL)
class Packet(Download):
    query_class = PacketQuery

    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download gates and their evidence as one zip, for an outside firm."""
        purchase = counsel.purchase(self.actor, purchase_id)
        material = counsel.material(self.actor, purchase, **self.query())
        return gate_packets.download(purchase, material)
