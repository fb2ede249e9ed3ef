from io import BytesIO
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, FileSerializer
from core.api.entries import EntryQuery
from core.api.queries import Filter, Has, by_id
from core.http.requests import attachment, download
from decisions import access
from decisions.exports import bundles, keys, trail
from decisions.models import Record, Statement
from decisions.rules.findings import Findings
from decisions.services import sealing, statements, verification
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


class VerificationSerializer(serializers.Serializer[verification.CheckedPdf]):
    findings = DocumentField(Findings)
    superseded = serializers.BooleanField(
        allow_null=True, help_text="Of an erratum, its record. Null: no record of ours."
    )
    kind = serializers.CharField(
        allow_null=True, help_text="record, erratum or audit_trail. Null: not sealed here."
    )
    errata = serializers.IntegerField(allow_null=True)


class RecordFilter(Filter):
    superseded = Has("superseded_by")


class StatementFilter(Filter):
    corrects = by_id("The record whose errata you want.")
    sealed = Has("file")


class Preview(Download):
    def get(self, request: Request, decision_id: int) -> HttpResponseBase:
        """Download the record as it would be sealed now, watermarked."""
        decision = access.decision(self.actor, decision_id)
        return attachment(BytesIO(sealing.preview(decision)), f"{decision.reference}-preview.pdf")


class Records(Endpoint):
    serializer_class = RecordSerializer
    query_class = RecordFilter

    @extend_schema(responses=RecordSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List a purchase's sealed records."""
        return self.many(access.records(self.actor, purchases.purchase(self.actor, purchase_id)))


class OneRecord(Endpoint):
    serializer_class = RecordSerializer

    def get(self, request: Request, record_id: int) -> Response:
        """Read a record's reference and hash, and what supersedes it."""
        return self.one(access.record(self.actor, record_id))


class RecordPdf(Download):
    def get(self, request: Request, record_id: int) -> HttpResponseBase:
        """Download a sealed record."""
        return download(access.record(self.actor, record_id).file)


class Bundle(Download):
    def get(self, request: Request, record_id: int) -> HttpResponseBase:
        """Download a zip of the record, its errata, its evidence files and a manifest."""
        return attachment(*bundles.bundle_file(access.record(self.actor, record_id)))


class Errata(Endpoint):
    serializer_class = StatementSerializer

    @extend_schema(request=ErratumInput, responses={202: StatementSerializer})
    def post(self, request: Request, record_id: int) -> Response:
        """Issue an erratum. A job seals it."""
        record = access.record(self.actor, record_id, Role.LEAD)
        body = self.read(ErratumInput)
        return self.one(
            statements.issue_erratum(actor=self.actor, record=record, **body), status=202
        )


class Statements(Endpoint):
    serializer_class = StatementSerializer
    query_class = StatementFilter

    @extend_schema(responses=StatementSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List errata and exported audit trails. Each has a `file` once its job has sealed it."""
        return self.many(access.statements(self.actor, purchases.purchase(self.actor, purchase_id)))


class OneStatement(Endpoint):
    serializer_class = StatementSerializer

    def get(self, request: Request, statement_id: int) -> Response:
        """Read an erratum or an exported audit trail."""
        return self.one(access.statement(self.actor, statement_id))


class StatementPdf(Download):
    def get(self, request: Request, statement_id: int) -> HttpResponseBase:
        """Download a sealed erratum or audit trail."""
        return download(access.statement_file(self.actor, statement_id))


class TrailExport(Endpoint):
    serializer_class = StatementSerializer

    @extend_schema(request=None, responses={202: StatementSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Export the audit trail as a sealed PDF. A job seals it."""
        purchase = purchases.purchase(self.actor, purchase_id)
        return self.one(statements.export_trail(actor=self.actor, purchase=purchase), status=202)


class TrailSheet(Download):
    query_class = EntryQuery

    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download the audit trail as XLSX."""
        entries = purchases.entries(self.actor, purchases.purchase(self.actor, purchase_id))
        return attachment(trail.sheet(entries.filter(**self.query())), "audit-trail.xlsx")


class Verification(Endpoint):
    serializer_class = VerificationSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=VerificationInput)
    def post(self, request: Request) -> Response:
        """Check a sealed PDF against this installation's certificates. It is not kept."""
        return self.one(verification.check(self.actor, self.read(VerificationInput)["file"]))


class Certificates(Download):
    def get(self, request: Request) -> HttpResponseBase:
        """Download this installation's certificates as PEM."""
        return attachment(BytesIO(keys.published()), "certificates.pem")
