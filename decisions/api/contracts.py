from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, FileSerializer
from core.api.queries import Filter, by_id
from core.http.requests import download
from decisions import access
from decisions.api.decisions import WholeDecisionSerializer
from decisions.models import EarlierEvidence, EarlierJudgement
from decisions.rules.further_orders import FurtherOrder
from decisions.services import further_orders, repeat_purchases
from procurement import access as purchases
from procurement.api.purchases import PurchaseSerializer
from procurement.models import Approach, Contract, Role
from procurement.rules.terms import Terms


class ContractVersionSerializer(serializers.ModelSerializer[Contract]):
    vendor = serializers.CharField(source="offer.vendor.name")
    state = serializers.CharField(help_text="running, amended, superseded, or ended by a lead.")
    record = serializers.CharField(help_text="The reference of the record that fixed these terms.")
    terms = DocumentField(Terms)

    class Meta:
        model = Contract
        fields = [
            "id",
            "offer",
            "vendor",
            "state",
            "record",
            "terms",
            "starts_at",
            "ended_at",
            "end_reason",
        ]


class RepeatInput(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=200)
    approach = serializers.ChoiceField(Approach.choices, required=False)
    with_team = serializers.BooleanField(default=True)
    vendors = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Ids of this purchase's offers. Leave it out to take them all.",
    )


class EarlierEvidenceSerializer(serializers.ModelSerializer[EarlierEvidence]):
    file = FileSerializer()

    class Meta:
        model = EarlierEvidence
        fields = ["id", "file", "added_at"]


class EarlierJudgementSerializer(serializers.ModelSerializer[EarlierJudgement]):
    result = serializers.CharField()
    evidence = EarlierEvidenceSerializer(many=True)

    class Meta:
        model = EarlierJudgement
        fields = [
            "gate",
            "result",
            "note",
            "is_condition",
            "source",
            "judged_by",
            "judged_at",
            "evidence",
        ]


class EarlierGatesInput(serializers.Serializer[Any]):
    gates = serializers.ListField(child=serializers.IntegerField())


class ContractFilter(Filter):
    offer = by_id("The offer whose contract you want.")


class Contracts(Endpoint):
    serializer_class = ContractVersionSerializer
    query_class = ContractFilter

    @extend_schema(responses=ContractVersionSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List every version of a purchase's contracts, the oldest first."""
        return self.many(access.contracts(self.actor, purchases.purchase(self.actor, purchase_id)))


class FurtherOrders(Endpoint):
    serializer_class = WholeDecisionSerializer

    @extend_schema(request=FurtherOrder, responses={201: WholeDecisionSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Order more on a contract's terms. Approvers sign it as they do any proposal."""
        offer = purchases.offer(self.actor, offer_id, Role.LEAD)
        wanted = self.read_document(FurtherOrder)
        made = further_orders.propose(actor=self.actor, offer=offer, request=wanted)
        return self.one(made, status=201)


class RepeatPurchase(Endpoint):
    serializer_class = PurchaseSerializer

    @extend_schema(request=RepeatInput, responses={201: PurchaseSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Start a purchase from this one, with its spec, team, vendors and criteria."""
        earlier = purchases.purchase(self.actor, purchase_id, Role.LEAD)
        made = repeat_purchases.start(actor=self.actor, earlier=earlier, **self.read(RepeatInput))
        return self.one(purchases.purchase(self.actor, made.pk), status=201)


@purchases.admits(Role.COUNSEL)
class EarlierGates(Endpoint):
    serializer_class = EarlierJudgementSerializer

    @extend_schema(responses=EarlierJudgementSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List the vendor's gate results from the purchase that this one was started from."""
        offer = purchases.gated_offer(self.actor, offer_id)
        return self.many(access.earlier_judgements(self.actor, offer))

    @extend_schema(request=EarlierGatesInput, responses={204: None})
    def post(self, request: Request, offer_id: int) -> Response:
        """Reconfirm earlier gate results. They become yours, and their files become evidence."""
        offer = purchases.gated_offer(self.actor, offer_id)
        purchases.require_any_gate(self.actor, offer.purchase)
        repeat_purchases.reconfirm(actor=self.actor, offer=offer, **self.read(EarlierGatesInput))
        return Response(status=204)


@purchases.admits(Role.COUNSEL)
class EarlierEvidenceFile(Download):
    def get(self, request: Request, earlier_evidence_id: int) -> HttpResponseBase:
        """Download a file on which an earlier gate result rested."""
        return download(access.earlier_evidence(self.actor, earlier_evidence_id))
