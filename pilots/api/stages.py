from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, RevisionField
from pilots import access
from pilots.models import Delivery
from pilots.rules.evidence import Count
from pilots.rules.pipeline import CONDITIONS, PipelineGate
from pilots.rules.yield_tree import PLACES, UnitCost, YieldTree
from pilots.selectors import unit_costs
from pilots.services import stages


class StageCountsInput(serializers.Serializer[Any]):
    counts = serializers.DictField(
        child=DocumentField(Count, allow_null=True),
        help_text="By stage: `hits` came out of `total`. Null clears the stage.",
    )
    earliest_check = serializers.ChoiceField(list(PLACES), required=False, allow_blank=True)
    revision = RevisionField(default=0)


class FindingInput(serializers.Serializer[Any]):
    holds = serializers.BooleanField()
    note = serializers.CharField()
    revision = RevisionField(default=0, help_text="Its entry in `revisions`, if it has one.")


class AttestationInput(FindingInput):
    condition = serializers.ChoiceField(list(CONDITIONS))


class FindingsSerializer(serializers.Serializer[Delivery]):
    revisions = serializers.DictField(
        child=serializers.IntegerField(),
        source="finding_revisions",
        help_text="By the `key` of each condition or term that somebody has judged.",
    )


class BreakdownSerializer(serializers.Serializer[unit_costs.CostBreakdown]):
    tree = DocumentField(YieldTree)
    measured_at = serializers.DictField(child=serializers.DateTimeField())
    earliest_check = serializers.CharField()
    unit_costs = serializers.ListField(child=DocumentField(UnitCost))
    currency = serializers.CharField()
    revision = RevisionField()


class PipelineSerializer(FindingsSerializer):
    gates = serializers.ListField(child=DocumentField(PipelineGate), source="pipeline_gates")


class DeliveryBreakdown(Endpoint):
    serializer_class = BreakdownSerializer

    def get(self, request: Request, delivery_id: int) -> Response:
        """Read the yield tree and the unit costs."""
        return self.one(unit_costs.cost_breakdown(access.delivery(self.actor, delivery_id)))

    @extend_schema(request=StageCountsInput)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Give the counts of the later stages."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        stages.count(actor=self.actor, delivery=delivery, **self.read(StageCountsInput))
        return self.one(unit_costs.cost_breakdown(delivery))


class Pipeline(Endpoint):
    serializer_class = PipelineSerializer

    def get(self, request: Request, delivery_id: int) -> Response:
        """Read the four processing checks, if the plan has them."""
        return self.one(access.delivery(self.actor, delivery_id))

    @extend_schema(request=AttestationInput)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Give your word on a condition that is not measured."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        stages.attest(actor=self.actor, delivery=delivery, **self.read(AttestationInput))
        return self.one(delivery)
