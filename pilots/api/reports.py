from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Download, Endpoint
from pilots import access
from pilots.api.deliveries import DeliverySerializer
from pilots.exports import vendor_report
from pilots.services import reports
from procurement.api.gates import EvidenceSerializer
from procurement.models import Role


class ReportEvidenceInput(serializers.Serializer[Any]):
    gates = serializers.ListField(child=serializers.IntegerField())


class AddedEvidenceSerializer(serializers.Serializer[Any]):
    evidence = EvidenceSerializer(many=True)


class ReportPdf(Download):
    def get(self, request: Request, delivery_id: int) -> HttpResponseBase:
        """Download the report for the vendor as PDF."""
        return vendor_report.download(access.delivery(self.actor, delivery_id), "pdf")


class ReportSheet(Download):
    def get(self, request: Request, delivery_id: int) -> HttpResponseBase:
        """Download each episode that does not count, with its cause, as XLSX."""
        return vendor_report.download(access.delivery(self.actor, delivery_id), "xlsx")


class ReportSharing(Endpoint):
    serializer_class = DeliverySerializer

    @extend_schema(request=None)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Let the vendor read the report through their link."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        return self.one(reports.share(actor=self.actor, delivery=delivery))


class ReportAsEvidence(Endpoint):
    serializer_class = AddedEvidenceSerializer

    @extend_schema(request=ReportEvidenceInput, responses={201: AddedEvidenceSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Add the report, as it stands, to the evidence of some gates."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        body = self.read(ReportEvidenceInput)
        added = reports.add_as_evidence(actor=self.actor, delivery=delivery, **body)
        return self.one({"evidence": added}, status=201)
