from io import BytesIO
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, FileSerializer
from core.views.http import attachment, download
from decisions import access, bundles, checking, keys, trail
from decisions.models import Record, Statement
from decisions.rules.findings import Findings
from decisions.services import sealing, statements
from procurement import access as purchases
from procurement.models import Role


class ErratumInput(serializers.Serializer[Any]):
    correction = serializers.CharField()


class VerificationInput(serializers.Serializer[Any]):
    file = serializers.FileField()


class RecordSerializer(serializers.ModelSerializer[Record]):
    reference = serializers.CharField(source="decision.reference")
    file = FileSerializer()
    superseded_by = serializers.IntegerField(source="superseded_by.pk", allow_null=True)

    class Meta:
        model = Record
        fields = ["id", "reference", "decision", "file", "sealed_at", "supersedes", "superseded_by"]


class StatementSerializer(serializers.ModelSerializer[Statement]):
    file = FileSerializer(allow_null=True)

    class Meta:
        model = Statement
        fields = ["id", "reference", "corrects", "correction", "issued_at", "job", "file"]


class VerificationSerializer(serializers.Serializer[checking.Checked]):
    findings = DocumentField(Findings)
    superseded = serializers.BooleanField(allow_null=True, help_text="Null: not a record of ours.")
    errata = serializers.IntegerField(allow_null=True)


class Preview(Download):
    def get(self, request: Request, decision_id: int) -> HttpResponseBase:
        """The record as it would be sealed now, watermarked."""
        decision = access.decision(self.actor, decision_id)
        return attachment(BytesIO(sealing.preview(decision)), f"{decision.reference}-preview.pdf")


class Records(Endpoint):
    serializer_class = RecordSerializer

    @extend_schema(responses=RecordSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        return self.many(access.records(self.actor, purchases.purchase(self.actor, purchase_id)))


class RecordPdf(Download):
    def get(self, request: Request, record_id: int) -> HttpResponseBase:
        return download(access.record(self.actor, record_id).file)


class Bundle(Download):
    def get(self, request: Request, record_id: int) -> HttpResponseBase:
        """A zip of the record, its errata, its evidence files and a manifest."""
        return attachment(*bundles.of(access.record(self.actor, record_id)))


class Errata(Endpoint):
    serializer_class = StatementSerializer

    @extend_schema(request=ErratumInput, responses={202: StatementSerializer})
    def post(self, request: Request, record_id: int) -> Response:
        record = access.record(self.actor, record_id, Role.LEAD)
        body = self.read(ErratumInput)
        return self.one(
            statements.issue_erratum(actor=self.actor, record=record, **body), status=202
        )


class Statements(Endpoint):
    serializer_class = StatementSerializer

    @extend_schema(responses=StatementSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """Errata and exported audit trails. Each has a `file` once its job has sealed it."""
        return self.many(access.statements(self.actor, purchases.purchase(self.actor, purchase_id)))


class StatementPdf(Download):
    def get(self, request: Request, statement_id: int) -> HttpResponseBase:
        return download(access.statement_file(self.actor, statement_id))


class TrailExport(Endpoint):
    serializer_class = StatementSerializer

    @extend_schema(request=None, responses={202: StatementSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        purchase = purchases.purchase(self.actor, purchase_id)
        return self.one(statements.export_trail(actor=self.actor, purchase=purchase), status=202)


class TrailSheet(Download):
    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        entries = purchases.entries(self.actor, purchases.purchase(self.actor, purchase_id))
        return attachment(trail.sheet(entries), "audit-trail.xlsx")


class Verification(Endpoint):
    serializer_class = VerificationSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=VerificationInput)
    def post(self, request: Request) -> Response:
        """Check a sealed PDF against this installation's certificates. It is not kept."""
        return self.one(checking.check(self.actor, self.read(VerificationInput)["file"]))


class Certificates(Download):
    def get(self, request: Request) -> HttpResponseBase:
        return attachment(BytesIO(keys.published()), "certificates.pem")
