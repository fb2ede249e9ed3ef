from typing import Any, get_args

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

import inspection
from core.api.base import DocumentField, Endpoint
from core.api.queries import Filter, Query, by_id
from pilots import access
from pilots.models import Delivery
from pilots.rules.evidence import PilotInputs
from pilots.rules.metrics import PilotResult
from pilots.rules.plan import Plan, resolution
from pilots.rules.requirement_results import Outcome, RequirementResult
from pilots.rules.requirements import Measured
from pilots.rules.tally import Tally
from pilots.selectors import episodes, inspection_status
from pilots.services import chunks, plans
from procurement import access as procurement_access
from procurement.models import Role


class PlanKindInput(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(["pilot", "sample"], default="pilot")


class PlanKindQuery(PlanKindInput, Query):
    pass


class PlanPartsInput(serializers.Serializer[Any]):
    plan = DocumentField(Plan, required=False, help_text="Left out, the proposed plan.")
    urdf = serializers.CharField(required=False, allow_blank=True, help_text="The file's text.")
    profile = serializers.DictField(required=False, help_text="An inspection profile.")

    def validate_profile(self, value: dict[str, Any]) -> inspection.Profile:
        try:
            return inspection.Profile.from_json(value)
        except inspection.InspectionError as error:
            raise serializers.ValidationError(str(error)) from error


class PlanLockInput(PlanKindInput, PlanPartsInput):
    pass


class PlanAmendmentInput(PlanPartsInput):
    revision = serializers.IntegerField(help_text="Of the delivery, as you read it.")
    reason = serializers.CharField()


class JointsInput(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the delivery, as you read it.")
    joints = serializers.DictField(help_text="By channel, as in `report.proposed_profile.joints`.")

    def validate_joints(self, value: dict[str, Any]) -> dict[str, inspection.Joint]:
        return PlanPartsInput().validate_profile({"joints": value}).joints


class ProposedPlanSerializer(serializers.Serializer[Any]):
    plan = DocumentField(Plan)
    resolution = serializers.ListField(child=serializers.CharField())


class DeliverySummarySerializer(serializers.ModelSerializer[Delivery]):
    hours = serializers.DecimalField(None, 6)
    usable_hours = serializers.DecimalField(None, 6, allow_null=True)
    idle_hours = serializers.DecimalField(None, 6, allow_null=True)
    is_inspecting = serializers.BooleanField()
    self_reported = serializers.BooleanField()

    class Meta:
        model = Delivery
        fields = [
            *("id", "offer", "kind", "number", "state", "verdict", "hours", "usable_hours"),
            *("is_inspecting", "self_reported", "locked_by", "locked_at", "idle_hours"),
        ]


class RequirementResultSerializer(serializers.Serializer[RequirementResult]):
    key = serializers.CharField(source="measured.requirement.key")
    outcome = serializers.ChoiceField(get_args(Outcome))
    limit = serializers.CharField(help_text="That it was judged by: for a metric, the plan's.")
    fails = serializers.BooleanField(help_text="Whether it fails the delivery.")
    note = serializers.CharField()


class DeliverySerializer(DeliverySummarySerializer):
    plan = DocumentField(Plan)
    is_stale = serializers.BooleanField()
    inputs = DocumentField(PilotInputs)
    result = DocumentField(PilotResult)
    measured = serializers.ListField(child=DocumentField(Measured))
    requirement_results = RequirementResultSerializer(many=True)
    tally = serializers.SerializerMethodField(help_text="Without tasks while you may audit them.")

    class Meta(DeliverySummarySerializer.Meta):
        fields = [
            *DeliverySummarySerializer.Meta.fields,
            *("revision", "plan", "profile", "is_stale", "inputs", "result", "measured", "tally"),
            *("report", "shared", "closed_by", "closed_at", "closing_reason"),
            "requirement_results",
        ]

    @extend_schema_field(DocumentField(Tally))
    def get_tally(self, delivery: Delivery) -> dict[str, Any]:
        return episodes.tally(self.context["view"].actor, delivery).to_json()


class EpisodesDoneSerializer(serializers.Serializer[inspection_status.EpisodeCount]):
    done = serializers.IntegerField()
    total = serializers.IntegerField()


class InspectionSerializer(serializers.Serializer[inspection_status.InspectionStatus]):
    state = serializers.ChoiceField(["idle", "running", "stopped", "failed"])
    rows = EpisodesDoneSerializer()
    video = EpisodesDoneSerializer()
    seconds_left = serializers.IntegerField(allow_null=True)
    failures = serializers.ListField(child=serializers.CharField())


class DeliveryFilter(Filter):
    offer = by_id("An offer.")
    kind = serializers.ChoiceField(Delivery.Kind.choices)
    state = serializers.ChoiceField(Delivery.State.choices)
    verdict = serializers.ChoiceField(Delivery.Verdict.choices)


class Deliveries(Endpoint):
    serializer_class = DeliverySummarySerializer
    query_class = DeliveryFilter

    @extend_schema(responses=DeliverySummarySerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List every sample, pilot attempt and lot of a purchase."""
        purchase = procurement_access.purchase(self.actor, purchase_id)
        return self.many(access.deliveries(self.actor, purchase))


class ProposedPlan(Endpoint):
    serializer_class = ProposedPlanSerializer
    query_class = PlanKindQuery

    def get(self, request: Request, offer_id: int) -> Response:
        """Read the plan that follows from the spec, and what its samples can resolve."""
        offer = procurement_access.offer(self.actor, offer_id)
        plan = plans.propose(offer, self.query()["kind"])
        return self.one({"plan": plan, "resolution": resolution(plan)})


class OfferDeliveries(Endpoint):
    serializer_class = DeliverySerializer

    @extend_schema(request=PlanLockInput, responses={201: DeliverySerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Lock a plan, which opens a pilot attempt or a sample."""
        offer = procurement_access.offer(self.actor, offer_id, Role.LEAD)
        delivery = plans.lock(actor=self.actor, offer=offer, **self.read(PlanLockInput))
        return self.one(delivery, status=201)


class OneDelivery(Endpoint):
    serializer_class = DeliverySerializer

    def get(self, request: Request, delivery_id: int) -> Response:
        """Read a delivery, with its plan, metrics and verdict."""
        return self.one(access.delivery(self.actor, delivery_id))


class PlanAmendments(Endpoint):
    serializer_class = DeliverySerializer

    @extend_schema(request=PlanAmendmentInput)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Change the plan, or bring it up to an amended spec."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        body = self.read(PlanAmendmentInput)
        return self.one(plans.amend(actor=self.actor, delivery=delivery, **body))


class Joints(Endpoint):
    serializer_class = DeliverySerializer

    @extend_schema(request=JointsInput)
    def put(self, request: Request, delivery_id: int) -> Response:
        """Confirm which URDF joint each channel is, and in what unit."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        body = self.read(JointsInput)
        return self.one(plans.confirm_joints(actor=self.actor, delivery=delivery, **body))


class InspectionProgress(Endpoint):
    serializer_class = InspectionSerializer

    def get(self, request: Request, delivery_id: int) -> Response:
        """Follow the inspection."""
        return self.one(inspection_status.status(access.delivery(self.actor, delivery_id)))


class InspectionCancellation(Endpoint):
    serializer_class = InspectionSerializer

    @extend_schema(request=None)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Stop the inspection. What is done is kept."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        chunks.cancel(actor=self.actor, delivery=delivery)
        return self.one(inspection_status.status(delivery))


class InspectionResumption(Endpoint):
    serializer_class = InspectionSerializer

    @extend_schema(request=None)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Take up whatever was cancelled or has failed."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        chunks.resume(actor=self.actor, delivery=delivery)
        return self.one(inspection_status.status(delivery))
