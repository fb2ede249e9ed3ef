from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint
from core.api.queries import Query, by_id
from pilots.access import annexes as access
from pilots.exports import annex_content, annex_files
from pilots.models import AnnexAcknowledgement
from pilots.rules.annex import Annex
from pilots.selectors.annexes import AnnexState, AnnexStatus
from pilots.services import annexes
from procurement.models import Role


class AnnexAcknowledgementSerializer(serializers.ModelSerializer[AnnexAcknowledgement]):
    class Meta:
        model = AnnexAcknowledgement
        fields = ["number", "terms_hash", "name", "position", "made_at"]


class AnnexStatusSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(AnnexState.choices)
    sent_at = serializers.DateTimeField(allow_null=True, help_text="Of the annex as it stands.")
    acknowledgements = AnnexAcknowledgementSerializer(many=True)
    withheld_conditions = serializers.ListField(
        child=serializers.IntegerField(), help_text="From 1: those that name another vendor."
    )
    annex = DocumentField(Annex)


class AnnexQuery(Query):
    acknowledgement = by_id("Its `number`, for the annex as it was then.", required=False)


def _described(status: AnnexStatus) -> dict[str, Any]:
    return {
        "state": status.state,
        "sent_at": status.sending and status.sending.sent_at,
        "acknowledgements": status.acknowledgements,
        "withheld_conditions": list(status.withheld),
        "annex": annex_content.current(status),
    }


class OneAnnex(Endpoint):
    serializer_class = AnnexStatusSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read a vendor's contract annex, and whether they have acknowledged it."""
        return self.one(_described(access.annex(self.actor, offer_id)))


class AnnexSendings(Endpoint):
    serializer_class = AnnexStatusSerializer

    @extend_schema(request=None, responses={201: AnnexStatusSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Send the annex to the vendor, who acknowledges it through their link."""
        annexes.send(actor=self.actor, offer=access.annex(self.actor, offer_id, Role.LEAD).offer)
        return self.one(_described(access.annex(self.actor, offer_id)), status=201)


class AnnexPdf(Download):
    query_class = AnnexQuery

    def get(self, request: Request, offer_id: int) -> HttpResponseBase:
        """Download the contract annex as PDF."""
        return annex_files.download(access.annex(self.actor, offer_id), "pdf", **self.query())


class AnnexDocx(Download):
    query_class = AnnexQuery

    def get(self, request: Request, offer_id: int) -> HttpResponseBase:
        """Download the contract annex as a Word document."""
        return annex_files.download(access.annex(self.actor, offer_id), "docx", **self.query())


urlpatterns = [
    path("", OneAnnex.as_view(), name="annex"),
    path("sendings/", AnnexSendings.as_view(), name="annex_sendings"),
    path("pdf/", AnnexPdf.as_view(), name="annex_pdf"),
    path("docx/", AnnexDocx.as_view(), name="annex_docx"),
]
