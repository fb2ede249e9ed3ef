from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, ReasonInput, RevisionField
from core.api.queries import Query
from core.errors import DomainError
from procurement import access
from procurement.access.comparison import answered_offer, compared_offers
from procurement.exports import comparison_sheet
from procurement.models import Offer, Purchase, Role
from procurement.rules import break_even
from procurement.rules.comparison import FollowThrough
from procurement.rules.rate_card import CostAdjustment, Costing, CostPlan
from procurement.rules.risks import RiskNote
from procurement.selectors import comparison, costs
from procurement.services import costs as service


class CostAssumptionsSerializer(serializers.Serializer[Any]):
    plan = DocumentField(CostPlan)
    revision = RevisionField(default=0)


class OfferCostInput(ReasonInput):
    adjustment = DocumentField(CostAdjustment)
    revision = RevisionField(default=0)


class PairQuery(Query):
    first = serializers.IntegerField(help_text="An offer's id.")
    second = serializers.IntegerField(help_text="Another offer's id.")


class OfferCostSerializer(serializers.Serializer[Any]):
    costing = DocumentField(Costing)
    adjustment = DocumentField(CostAdjustment)
    revision = serializers.IntegerField()
    risks = serializers.ListField(child=DocumentField(RiskNote))


class OffersComparedSerializer(serializers.Serializer[Any]):
    requirements = DocumentField(FollowThrough)
    costs = serializers.ListField(child=DocumentField(Costing), help_text="Cheapest first.")


class OffersCompared(Endpoint):
    serializer_class = OffersComparedSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Compare the offers. Each requirement is followed through each, beside its all-in cost."""
        purchase = access.purchase(self.actor, purchase_id)
        offers = compared_offers(self.actor, purchase)
        return self.one(
            {
                "requirements": comparison.traced_requirements(purchase, offers),
                "costs": costs.ranked(offers),
            }
        )


class Workbook(Download):
    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download the comparison as XLSX."""
        purchase = access.purchase(self.actor, purchase_id)
        return comparison_sheet.download(purchase, compared_offers(self.actor, purchase))


class BreakEven(Endpoint):
    query_class = PairQuery

    @extend_schema(responses=break_even.BreakEven)
    def get(self, request: Request, purchase_id: int) -> Response:
        """Find what would have to change for two offers to cost the same."""
        purchase = access.purchase(self.actor, purchase_id)
        wanted = self.query().values()
        pair = [
            costs.offer_costing(o) for o in compared_offers(self.actor, purchase) if o.pk in wanted
        ]
        if len(pair) != 2:
            raise DomainError("Name two different offers of this purchase that you may read.")
        if found := break_even.between(*pair):
            return Response(found.to_json())
        gaps = [f"{item.cost.vendor}: {gap}" for item in pair for gap in item.cost.missing]
        raise DomainError(" ".join(gaps))


class Assumptions(Endpoint):
    serializer_class = CostAssumptionsSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the assumptions that every offer is costed on."""
        return self.in_force(access.purchase(self.actor, purchase_id))

    def put(self, request: Request, purchase_id: int) -> Response:
        """Replace the assumptions that every offer is costed on."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        body = self.read(CostAssumptionsSerializer)
        service.save_plan(actor=self.actor, purchase=purchase, **body)
        return self.in_force(purchase)

    def in_force(self, purchase: Purchase) -> Response:
        return self.one({"plan": costs.plan(purchase), "revision": purchase.cost_plans.count()})


class OfferCost(Endpoint):
    serializer_class = OfferCostSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read an offer's all-in cost and its risks."""
        return self.costed(answered_offer(self.actor, offer_id))

    @extend_schema(request=OfferCostInput)
    def put(self, request: Request, offer_id: int) -> Response:
        """Record what you assume for this offer alone."""
        offer = answered_offer(self.actor, offer_id, Role.LEAD)
        service.adjust(actor=self.actor, offer=offer, **self.read(OfferCostInput))
        return self.costed(offer)

    def costed(self, offer: Offer) -> Response:
        return self.one(
            {
                "costing": costs.offer_costing(offer),
                "adjustment": costs.adjustment(offer),
                "revision": offer.cost_adjustments.count(),
                "risks": costs.risk_notes(offer),
            }
        )
