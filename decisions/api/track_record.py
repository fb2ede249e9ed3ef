from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from decisions import access, dealings
from decisions.rules import track_record
from decisions.rules.track_record import Dealing, Spend, VendorSummary
from procurement.access import purchases


class PortfolioSerializer(serializers.Serializer[Any]):
    spend = serializers.ListField(child=DocumentField(Spend))
    awards = serializers.ListField(child=DocumentField(Dealing))
    vendors = serializers.ListField(child=DocumentField(VendorSummary))


class TrackRecordSerializer(serializers.Serializer[Any]):
    summary = DocumentField(VendorSummary)
    dealings = serializers.ListField(child=DocumentField(Dealing))


class Portfolio(Endpoint):
    serializer_class = PortfolioSerializer

    def get(self, request: Request) -> Response:
        """Spend, awards and vendors, over the purchases in which you hold a role."""
        found = dealings.of(self.actor, purchases(self.actor))
        return self.one(
            {
                "spend": track_record.spend(found),
                "awards": [each for each in found if each.award],
                "vendors": track_record.vendors(found),
            }
        )


class TrackRecord(Endpoint):
    serializer_class = TrackRecordSerializer

    def get(self, request: Request, vendor_id: int) -> Response:
        found = dealings.of_vendor(self.actor, access.vendor(self.actor, vendor_id))
        return self.one({"summary": track_record.vendors(found)[0], "dealings": found})
