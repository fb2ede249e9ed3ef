"""Spend, awards and vendors, over the purchases in which the caller holds a role."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from core.api.queries import Filter, by_id, containing
from core.documents import Document
from decisions import access
from decisions.rules.track_record import Dealing, Spend, VendorSummary
from tengate.dashboard import portfolio, summaries


class PortfolioSerializer(serializers.Serializer[Any]):
    spend = serializers.ListField(child=DocumentField(Spend), help_text="One for each currency.")


class AwardFilter(Filter):
    purchase = by_id("A purchase.")
    vendor = by_id("A vendor.")


class VendorSummaryFilter(Filter):
    name = containing("name")


def _list_of(document_class: type[Document]) -> serializers.ListSerializer[Any]:
    return serializers.ListSerializer(child=DocumentField(document_class))


class PortfolioEndpoint(Endpoint):
    @cached_property
    def mine(self) -> portfolio.Portfolio:
        return portfolio.Portfolio(summaries.Purchases(self.actor))

    def documents(self, page: Iterable[Document]) -> Response:
        return self.get_paginated_response([each.to_json() for each in page])


class Portfolio(PortfolioEndpoint):
    serializer_class = PortfolioSerializer

    def get(self, request: Request) -> Response:
        """Read what your purchases have committed."""
        return self.one({"spend": self.mine.spend()})


class Awards(PortfolioEndpoint):
    query_class = AwardFilter

    @extend_schema(responses=_list_of(Dealing))
    def get(self, request: Request) -> Response:
        """List the awards of your purchases, newest first."""
        return self.documents(self.mine.read(self.page(self.mine.awards())))


class TrackRecords(PortfolioEndpoint):
    query_class = VendorSummaryFilter

    @extend_schema(responses=_list_of(VendorSummary))
    def get(self, request: Request) -> Response:
        """List each vendor's track record, by name."""
        return self.documents(self.mine.summaries(self.page(self.mine.vendors())))


class TrackRecord(PortfolioEndpoint):
    @extend_schema(responses=VendorSummary)
    def get(self, request: Request, vendor_id: int) -> Response:
        """Read a vendor's track record, over your purchases."""
        [summary] = self.mine.summaries([access.vendor(self.actor, vendor_id)])
        return Response(summary.to_json())


class Dealings(PortfolioEndpoint):
    @extend_schema(responses=_list_of(Dealing))
    def get(self, request: Request, vendor_id: int) -> Response:
        """List a vendor's part in each of your purchases, newest first."""
        rows = self.mine.of_vendor(access.vendor(self.actor, vendor_id))
        return self.documents(self.mine.read(self.page(rows)))
