from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, PersonSerializer
from core.api.queries import Filter, by_id
from procurement import access
from procurement.models import Role, Stage
from procurement.progress.steps import Progress, State, Step
from tengate.dashboard import summaries
from tengate.models import Waiting


class StepSerializer(serializers.Serializer[Step]):
    text = serializers.CharField()
    url = serializers.CharField()
    holders = PersonSerializer(many=True)


class ProgressSerializer(serializers.Serializer[Progress]):
    stage = serializers.ChoiceField(Stage.choices)
    state = serializers.ChoiceField(State.choices)
    summary = serializers.CharField()
    steps = StepSerializer(many=True)


class WaitingSerializer(serializers.ModelSerializer[Waiting]):
    class Meta:
        model = Waiting
        fields = ["purchase", "stage", "text", "url"]


class StepFilter(Filter):
    purchase = by_id("A purchase.")
    stage = serializers.ChoiceField(Stage.choices)


class Stages(Endpoint):
    serializer_class = ProgressSerializer

    @extend_schema(responses=ProgressSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the stages, with the next steps and who holds them."""
        overview = summaries.current(access.purchase(self.actor, purchase_id))
        return self.many(overview.stages)


@access.admits(Role.FINANCE, Role.COUNSEL)
class MySteps(Endpoint):
    serializer_class = WaitingSerializer
    query_class = StepFilter

    @extend_schema(responses=WaitingSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List what is waiting for you, the newest purchase first."""
        return self.many(summaries.waiting(self.actor))
