from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, ReasonInput
from pilots import access
from pilots.api.deliveries import DeliverySerializer, DeliverySummarySerializer
from pilots.rules.lots import LotAccount, OrderForecast
from pilots.selectors import orders
from pilots.services import lots
from procurement import access as procurement_access
from procurement.models import Role
from procurement.rules.terms import Terms


class LotDecisionInput(serializers.Serializer[Any]):
    accept = serializers.BooleanField(help_text="False sends the lot back.")
    reason = serializers.CharField(default="", allow_blank=True)


REPLACEMENT = "It makes up for hours that earlier lots left owed, and clears them once accepted."


class NewLotInput(serializers.Serializer[Any]):
    is_replacement = serializers.BooleanField(default=False, help_text=REPLACEMENT)


class ReplacementInput(serializers.Serializer[Any]):
    is_replacement = serializers.BooleanField(help_text=REPLACEMENT)


class OrderLineSerializer(serializers.Serializer[orders.OrderedLot]):
    lot = DeliverySummarySerializer()
    account = DocumentField(LotAccount, allow_null=True)
    drift = serializers.DecimalField(None, 2, allow_null=True, help_text="Points from the pilot.")
    is_replacement = serializers.BooleanField(source="lot.is_replacement", help_text=REPLACEMENT)
    cleared_hours = serializers.DecimalField(None, 6, help_text="The owed hours that it replaced.")


class OrderAccountSerializer(serializers.Serializer[orders.Order]):
    offer = serializers.IntegerField(source="offer.pk")
    terms = DocumentField(Terms, source="contract.terms")
    ended_at = serializers.DateTimeField(source="contract.ended_at", allow_null=True)
    forecast = DocumentField(OrderForecast)
    payable_hours = serializers.DecimalField(None, 6)
    owed_hours = serializers.DecimalField(None, 6, help_text="After the replacement lots.")
    totals = serializers.DictField(
        child=serializers.DecimalField(None, 2),
        help_text="By currency: what the accepted lots cost, with every line of the rate card.",
    )
    lots = OrderLineSerializer(many=True, source="lines")


class Orders(Endpoint):
    serializer_class = OrderAccountSerializer

    @extend_schema(responses=OrderAccountSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List each awarded vendor's lots against its contract."""
        purchase = procurement_access.purchase(self.actor, purchase_id)
        offers = access.awarded_offers(self.actor, purchase).prefetch_related(*orders.PREFETCH)
        return self.many(offers, orders.offer_order)


class Lots(Endpoint):
    serializer_class = DeliverySerializer

    @extend_schema(request=NewLotInput, responses={201: DeliverySerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Open the next lot under the contract in force."""
        offer = procurement_access.offer(self.actor, offer_id, Role.LEAD)
        lot = lots.open_lot(actor=self.actor, offer=offer, **self.read(NewLotInput))
        return self.one(lot, status=201)


class LotReplacement(Endpoint):
    serializer_class = OrderLineSerializer

    @extend_schema(request=ReplacementInput)
    def put(self, request: Request, delivery_id: int) -> Response:
        """Mark an open or accepted lot as the replacement of hours owed, or unmark it."""
        lot = access.delivery(self.actor, delivery_id, Role.LEAD)
        lots.mark_replacement(actor=self.actor, lot=lot, **self.read(ReplacementInput))
        return self.one(orders.offer_order(lot.offer).line(lot))


class LotDecision(Endpoint):
    serializer_class = DeliverySerializer

    @extend_schema(request=LotDecisionInput)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Accept a lot or send it back."""
        lot = access.delivery(self.actor, delivery_id, Role.LEAD)
        return self.one(lots.decide(actor=self.actor, lot=lot, **self.read(LotDecisionInput)))


class ContractEnd(Endpoint):
    serializer_class = OrderAccountSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """End the contract in force. Its lots keep their terms."""
        offer = procurement_access.offer(self.actor, offer_id, Role.LEAD)
        lots.end_contract(actor=self.actor, offer=offer, **self.read(ReasonInput))
        return self.one(orders.offer_order(offer))
