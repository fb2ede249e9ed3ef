"""One action for several vendors."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from core.errors import DomainError
from procurement import access
from procurement.api.gates import GatePassesInput
from procurement.models import Offer, Role
from procurement.rules.vendor_list import ListedVendor
from procurement.services import gates, vendor_lists


class ListedVendorInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    contact_name = serializers.CharField(max_length=120, default="", allow_blank=True)
    contact_email = serializers.EmailField(max_length=254, default="", allow_blank=True)


class VendorListInput(serializers.Serializer[Any]):
    vendors = ListedVendorInput(many=True)


class AddedVendorsSerializer(serializers.Serializer[Any]):
    offers = serializers.ListField(
        child=serializers.IntegerField(), help_text="Their ids, in the order given."
    )


class OfferPassesInput(GatePassesInput):
    offer = serializers.IntegerField()


class PurchasePassesInput(serializers.Serializer[Any]):
    passes = OfferPassesInput(many=True)


class VendorList(Endpoint):
    serializer_class = AddedVendorsSerializer

    @extend_schema(request=VendorListInput, responses={201: AddedVendorsSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Add several vendors to a purchase, all or none."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        listed = [ListedVendor(**each) for each in self.read(VendorListInput)["vendors"]]
        added = vendor_lists.add(actor=self.actor, purchase=purchase, vendors=listed)
        return self.one({"offers": [offer.pk for offer in added]}, status=201)


class PurchasePasses(Endpoint):
    @extend_schema(request=PurchasePassesInput, responses={204: None})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Pass gates that have no result yet for several offers, all or none."""
        purchase = access.purchase(self.actor, purchase_id)
        access.require_any_gate(self.actor, purchase)
        offers = {offer.pk: offer for offer in access.readable_offers(self.actor, purchase)}
        passes: dict[Offer, set[int]] = {}
        for each in self.read(PurchasePassesInput)["passes"]:
            if each["offer"] not in offers:
                raise DomainError.at("passes", f"This purchase has no open offer {each['offer']}.")
            passes.setdefault(offers[each["offer"]], set()).update(each["gates"])
        gates.pass_for_offers(actor=self.actor, passes=passes)
        return Response(status=204)
