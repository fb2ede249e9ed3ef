from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from decisions import access
from decisions.rules.track_record import Dealing, Spend, VendorSummary
from tengate import portfolio, summaries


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
        """Read the spend, awards and vendors of the purchases in which you hold a role."""
        mine = portfolio.Portfolio(summaries.Purchases(self.actor))
        return self.one(
            {
                "spend": mine.spend(),
                "awards": mine.read(mine.awards()),
                "vendors": mine.summaries(mine.vendors()),
            }
        )


class TrackRecord(Endpoint):
    serializer_class = TrackRecordSerializer

    def get(self, request: Request, vendor_id: int) -> Response:
        """Read a vendor's track record, over your purchases."""
        vendor = access.vendor(self.actor, vendor_id)
        mine = portfolio.Portfolio(summaries.Purchases(self.actor))
        [summary] = mine.summaries([vendor])
        return self.one({"summary": summary, "dealings": mine.read(mine.of_vendor(vendor))})
