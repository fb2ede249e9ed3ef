from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, PersonSerializer
from procurement import access, stages
from procurement.models import Stage
from tengate.overview import overviews


class StepSerializer(serializers.Serializer[stages.Step]):
    text = serializers.CharField()
    url = serializers.CharField()
    holders = PersonSerializer(many=True)


class ProgressSerializer(serializers.Serializer[stages.Progress]):
    stage = serializers.ChoiceField(Stage.choices)
    state = serializers.ChoiceField(stages.State.choices)
    summary = serializers.CharField()
    steps = StepSerializer(many=True)


class Stages(Endpoint):
    serializer_class = ProgressSerializer

    @extend_schema(responses=ProgressSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """Where each stage stands, with the next steps and who holds them."""
        [overview] = overviews([access.purchase(self.actor, purchase_id)])
        return self.many(overview.stages)
