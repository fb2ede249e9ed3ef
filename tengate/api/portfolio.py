"""Spend, awards and vendors, over the purchases in which the caller holds a role."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from billing.rules.spend import Spending
from core.api.base import DocumentField, Download, Endpoint
from core.api.queries import Filter, Query, by_id, containing
from core.documents import Document
from decisions import access
from decisions.rules.track_record import Dealing, Spend, VendorSummary
from procurement.access import admits
from procurement.models import Role, Vendor
from tengate import models
from tengate.dashboard import portfolio, spend_export, summaries


class PortfolioSerializer(serializers.Serializer[Any]):
    spend = serializers.ListField(child=DocumentField(Spend), help_text="One for each currency.")
    spending = serializers.ListField(
        child=DocumentField(Spending), help_text="What vendors charge. One for each currency."
    )


class SpendTotalsSerializer(serializers.Serializer[Any]):
    totals = serializers.ListField(child=DocumentField(Spending), help_text="By currency.")


class SpendRowSerializer(serializers.Serializer[models.Spend]):
    purchase = serializers.IntegerField(source="purchase_id")
    title = serializers.CharField(source="purchase.title")
    spending = DocumentField(Spending, source="document")


class SpendQuery(Query):
    vendor = by_id("Only what this vendor charges.", required=False)


class SpendFilter(SpendQuery, Filter):
    def narrow(self, items: Any, wanted: dict[str, Any]) -> Any:
        return items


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
        return self.one({"spend": self.mine.spend(), "spending": self.mine.spend_totals()})


class SpendEndpoint(PortfolioEndpoint):
    query_class: type[Query] = SpendQuery

    @cached_property
    def vendor(self) -> Vendor | None:
        return self.mine.billing_vendor(self.query().get("vendor"))


@admits(Role.FINANCE)
class SpendRows(SpendEndpoint):
    serializer_class = SpendRowSerializer
    query_class = SpendFilter

    @extend_schema(responses=SpendRowSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the budget, invoices and forecast of each of your purchases, newest first."""
        return self.many(self.mine.spend_rows(self.vendor))


@admits(Role.FINANCE)
class SpendTotals(SpendEndpoint):
    serializer_class = SpendTotalsSerializer

    def get(self, request: Request) -> Response:
        """Read the budgets, invoices and forecasts of your purchases, added up."""
        return self.one({"totals": self.mine.spend_totals(self.vendor)})


@admits(Role.FINANCE)
class SpendSheet(SpendEndpoint, Download):
    def get(self, request: Request) -> HttpResponseBase:
        """Download the spend of your purchases as a workbook."""
        return spend_export.download(self.mine, self.vendor)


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
