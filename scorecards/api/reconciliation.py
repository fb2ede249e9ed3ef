from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from procurement.access import colleague
from scorecards import access
from scorecards.api.fields import IdField, related_ids
from scorecards.rules.marks import Settlement
from scorecards.selectors.results import CriterionResult, Result, State
from scorecards.services import reconciliation


class MarksConfirmationInput(serializers.Serializer[Any]):
    fingerprint = serializers.CharField(help_text="Of the reconciliation that you read.")


class AgreedMarksInput(MarksConfirmationInput):
    marks = serializers.DictField(child=DocumentField(Settlement), help_text="By criterion.")


class DeadlockInput(serializers.Serializer[Any]):
    referee = serializers.IntegerField(help_text="A member who did not score the offer.")
    reason = serializers.CharField()


class OpenedMarkSerializer(serializers.Serializer[Any]):
    scorer = IdField(source="card.scorer")
    mark = serializers.IntegerField()
    note = serializers.CharField()


class ReconciliationLineSerializer(serializers.Serializer[CriterionResult]):
    criterion = serializers.CharField(source="criterion.key")
    given = OpenedMarkSerializer(many=True)
    flags = serializers.ListField(child=serializers.CharField())
    reopened = serializers.BooleanField()
    agreed = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField(help_text="For the team.")
    comment = serializers.CharField(help_text="Meant for the vendor.")
    ruled_by = IdField(allow_null=True)


class ReconciliationSerializer(serializers.Serializer[Result]):
    state = serializers.ChoiceField([state.value for state in State])
    pending = serializers.CharField(help_text="Why it has no total yet.")
    fingerprint = serializers.CharField()
    lines = ReconciliationLineSerializer(many=True, source="by_gap")
    confirmed_by = related_ids()
    awaited = related_ids()
    referee = IdField(source="referral.referee", allow_null=True)


class Reconciliation(Endpoint):
    serializer_class = ReconciliationSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read an offer's opened marks, largest gaps first. It has no lines while it is blind."""
        return self.one(access.result(self.actor, offer_id))

    @extend_schema(request=AgreedMarksInput)
    def patch(self, request: Request, offer_id: int) -> Response:
        """Record agreed marks, reasons and comments. A change voids the confirmations."""
        result = access.result(self.actor, offer_id)
        access.require_decider(self.actor, result)
        reconciliation.agree(actor=self.actor, offer=result.offer, **self.read(AgreedMarksInput))
        return self.one(access.result(self.actor, offer_id))


class Confirmation(Endpoint):
    serializer_class = ReconciliationSerializer

    @extend_schema(request=MarksConfirmationInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Confirm the agreed marks."""
        result = access.result(self.actor, offer_id)
        access.require_decider(self.actor, result)
        body = self.read(MarksConfirmationInput)
        reconciliation.confirm(actor=self.actor, offer=result.offer, **body)
        return self.one(access.result(self.actor, offer_id))


class Deadlock(Endpoint):
    serializer_class = ReconciliationSerializer

    @extend_schema(request=DeadlockInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Ask a third person to settle and confirm the marks."""
        result = access.result(self.actor, offer_id)
        access.require_reconciler(self.actor, result)
        body = self.read(DeadlockInput)
        body["referee"] = colleague(self.actor, result.offer.purchase, body["referee"])
        reconciliation.refer(actor=self.actor, offer=result.offer, **body)
        return self.one(access.result(self.actor, offer_id))
