from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, RevisionField
from procurement.models import Purchase, Role
from scorecards import access
from scorecards.api.fields import ids
from scorecards.exports import workbook
from scorecards.rules import report
from scorecards.selectors import ranking, results
from scorecards.services import shortlist


class WhatIfInput(serializers.Serializer[Any]):
    weights = serializers.DictField(
        child=serializers.DecimalField(7, 4, min_value=0, max_value=100),
        help_text="By criterion. Those left out keep theirs, and all are then scaled to 100.",
    )


class WhatIfSerializer(serializers.Serializer[Any]):
    offers = serializers.ListField(child=DocumentField(report.WhatIfLine))


class ShortlistSerializer(serializers.Serializer[Any]):
    offers = ids()
    revision = RevisionField(default=0)


class Ranking(Endpoint):
    @extend_schema(responses=report.RankingReport)
    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the ranking.

        It has totals, ranks, the disqualified, and whether the winner holds.
        """
        purchase = access.purchase(self.actor, purchase_id)
        access.require_all_declared(self.actor, purchase)
        return Response(ranking.report(purchase, access.rubric(purchase)).to_json())


class WhatIf(Endpoint):
    serializer_class = WhatIfSerializer

    @extend_schema(request=WhatIfInput)
    def post(self, request: Request, purchase_id: int) -> Response:
        """Rank under other weights. Nothing is stored."""
        purchase = results.load(access.purchase(self.actor, purchase_id))
        access.require_all_declared(self.actor, purchase)
        rubric, weights = access.rubric(purchase), self.read(WhatIfInput)["weights"]
        return self.one(
            {"offers": report.what_if(rubric, ranking.scored_offers(purchase), weights)}
        )


class Export(Download):
    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download the ranking, marks and rubric as XLSX."""
        purchase = access.purchase(self.actor, purchase_id)
        access.require_all_declared(self.actor, purchase)
        return workbook.download(purchase, access.rubric(purchase))


class Shortlist(Endpoint):
    serializer_class = ShortlistSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the shortlist."""
        return self.shortlist(access.purchase(self.actor, purchase_id))

    def put(self, request: Request, purchase_id: int) -> Response:
        """Make the shortlist exactly these offers."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        body = self.read(ShortlistSerializer)
        offers = access.offers_named(purchase, body["offers"])
        shortlist.choose(
            actor=self.actor, purchase=purchase, offers=offers, revision=body["revision"]
        )
        return self.shortlist(access.purchase(self.actor, purchase_id))

    def shortlist(self, purchase: Purchase) -> Response:
        chosen = [offer.pk for offer in purchase.offers.all() if offer.shortlisted]
        return self.one({"offers": chosen, "revision": purchase.shortlist_revision})
