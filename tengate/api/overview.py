from dataclasses import replace
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from billing.rules.standing import OrderStanding
from core.api.base import DocumentField, Download, Endpoint, PersonSerializer
from core.api.queries import Filter, by_id
from decisions.access import require_reader
from procurement import access
from procurement.models import Role, Stage
from procurement.progress.steps import Progress, State, Step
from tengate.dashboard import delivery_report, summaries
from tengate.models import Waiting
from training.rules.effects import PolicyEffect


class StepSerializer(serializers.Serializer[Step]):
    text = serializers.CharField()
    url = serializers.CharField()
    holders = PersonSerializer(many=True)
    priority = serializers.IntegerField(help_text="From 1, urgent, to 4, can wait.")


class ProgressSerializer(serializers.Serializer[Progress]):
    stage = serializers.ChoiceField(Stage.choices)
    state = serializers.ChoiceField(State.choices)
    summary = serializers.CharField()
    steps = StepSerializer(many=True, help_text="The decision repeats those of the delivery.")
    alert = serializers.CharField(help_text='What is wrong, such as "Late". Blank if nothing is.')


class OverviewSerializer(serializers.Serializer[delivery_report.DeliveryReport]):
    as_of = serializers.DateField()
    order = DocumentField(OrderStanding)
    effect = DocumentField(PolicyEffect, allow_null=True)
    effect_vendor = serializers.CharField(help_text="Whose data the effect was measured on.")


class WaitingSerializer(serializers.ModelSerializer[Waiting]):
    priority = serializers.IntegerField(help_text="From 1, urgent, to 4, can wait.")

    class Meta:
        model = Waiting
        fields = ["purchase", "stage", "text", "url", "priority"]


class StepFilter(Filter):
    purchase = by_id("A purchase.")
    stage = serializers.ChoiceField(Stage.choices, help_text="The decision includes the delivery.")

    def narrow(self, items: Any, wanted: dict[str, Any]) -> Any:
        if wanted.get("stage") == Stage.DECISION:
            wanted = wanted | {"stage__in": [Stage.DECISION, Stage.DELIVERY]}
            del wanted["stage"]
        return super().narrow(items, wanted)


class Stages(Endpoint):
    serializer_class = ProgressSerializer

    @extend_schema(responses=ProgressSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the stages, with the next steps and who holds them."""
        overview = summaries.current(access.purchase(self.actor, purchase_id))
        # Programs written for 0.1.0 look for the steps of lots under the decision.
        return self.many(
            [
                replace(item, steps=[*item.steps, *overview.delivery.steps])
                if item.stage == Stage.DECISION
                else item
                for item in overview.stages
            ]
        )


class Overview(Endpoint):
    serializer_class = OverviewSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the hours, spend, lateness, yield and effect on the policy, after the award."""
        purchase = access.purchase(self.actor, purchase_id)
        require_reader(self.actor, purchase)
        return self.one(delivery_report.required(purchase))


class OverviewPdf(Download):
    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download the overview as a one-page PDF, after the award."""
        purchase = access.purchase(self.actor, purchase_id)
        require_reader(self.actor, purchase)
        return delivery_report.download(purchase)


@access.admits(Role.FINANCE, Role.COUNSEL)
class MySteps(Endpoint):
    serializer_class = WaitingSerializer
    query_class = StepFilter

    @extend_schema(responses=WaitingSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List what is waiting for you, the newest purchase first."""
        return self.many(summaries.waiting(self.actor))
