"""A lot's terms, returned batches, abstentions, and the trials of a whole purchase."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, ReasonInput
from pilots import access
from pilots.api.stages import FindingInput, FindingsSerializer
from pilots.models import Abstention, BatchReturn
from pilots.rules.lot_terms import LotTerm
from pilots.rules.metrics import Metric
from pilots.rules.trials import TrialResults
from pilots.selectors import policy_trials
from pilots.services import returns, review_setup, stages
from procurement import access as procurement_access
from procurement.models import Role


class TermFindingInput(FindingInput):
    term = serializers.CharField(max_length=30, source="condition", help_text="Its `key`.")


class LotTermsSerializer(FindingsSerializer):
    terms = serializers.ListField(child=DocumentField(LotTerm))


class BatchReturnSerializer(serializers.ModelSerializer[BatchReturn]):
    faults = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = BatchReturn
        fields = ["batch", "gate", "faults", "reason", "made_by", "made_at"]


class AbstentionSerializer(serializers.ModelSerializer[Abstention]):
    class Meta:
        model = Abstention
        fields = ["person", "made_at"]


class ProbeSerializer(serializers.Serializer[policy_trials.TrialComparison]):
    offer = serializers.IntegerField(source="delivery.offer_id")
    delivery = serializers.IntegerField(source="delivery.pk")
    scope = serializers.CharField(source="imported.scope", help_text="Blank for all its data.")
    results = DocumentField(TrialResults, source="imported.results")
    delta = DocumentField(Metric)
    sentence = serializers.CharField(help_text="The effect in plain words.")
    link = serializers.CharField(source="imported.link")


class LotTerms(Endpoint):
    serializer_class = LotTermsSerializer

    def get(self, request: Request, delivery_id: int) -> Response:
        """Read a lot against each term of its contract."""
        return self.one(access.delivery(self.actor, delivery_id))

    @extend_schema(request=TermFindingInput)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Give your word on a term that is judged by a person."""
        lot = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        stages.attest(actor=self.actor, delivery=lot, **self.read(TermFindingInput))
        return self.one(lot)


class ReturnOfBatch(Endpoint):
    serializer_class = BatchReturnSerializer

    @extend_schema(request=ReasonInput, responses={201: BatchReturnSerializer})
    def post(self, request: Request, batch_id: int) -> Response:
        """Return a batch that fails a processing check to the stage before."""
        batch = access.batch(self.actor, batch_id, Role.LEAD)
        returned = returns.return_batch(actor=self.actor, batch=batch, **self.read(ReasonInput))
        return self.one(returned, status=201)


class Abstentions(Endpoint):
    serializer_class = AbstentionSerializer

    @extend_schema(request=None, responses={201: AbstentionSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """See the vendor's labels now, and audit none of them."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        return self.one(review_setup.abstain(actor=self.actor, delivery=delivery), status=201)


class TrialsBySource(Endpoint):
    serializer_class = ProbeSerializer

    @extend_schema(responses=ProbeSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the latest trials of every delivery, batch and source of a purchase."""
        purchase = procurement_access.purchase(self.actor, purchase_id)
        deliveries = access.deliveries(self.actor, purchase).order_by("offer", "pk")
        return self.many(
            policy_trials.comparisons(deliveries.prefetch_related(*policy_trials.PREFETCH))
        )
