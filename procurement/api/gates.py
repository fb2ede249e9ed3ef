from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, FileSerializer, ReasonInput
from core.services.files import read_yaml
from core.views.http import download
from procurement import access, gate_files, gate_reviews
from procurement.access.comparison import judged_evidence
from procurement.models import Evidence, GateAssignment, GateJudgement, Role
from procurement.rules.gate_file import GateFile
from procurement.rules.gates import Result, Verdict
from procurement.services import gates


class JudgementInput(serializers.Serializer[Any]):
    result = serializers.ChoiceField([result.value for result in Result])
    note = serializers.CharField(default="", allow_blank=True)
    is_condition = serializers.BooleanField(default=False)
    revision = serializers.IntegerField(default=0, help_text="Of the result that you replace.")

    def validate_result(self, value: str) -> Result:
        return Result(value)


class EvidenceInput(serializers.Serializer[Any]):
    file = serializers.FileField()


class GateFileInput(serializers.Serializer[Any]):
    file = serializers.FileField()
    revision = serializers.IntegerField(default=0, help_text="Of the review that you change.")


class AssignmentInput(serializers.Serializer[Any]):
    person = serializers.IntegerField(allow_null=True, help_text="Null hands it back to the leads.")


class JudgementSerializer(serializers.ModelSerializer[GateJudgement]):
    class Meta:
        model = GateJudgement
        fields = ["result", "note", "is_condition", "revision", "judged_by", "judged_at"]


class EvidenceSerializer(serializers.ModelSerializer[Evidence]):
    file = FileSerializer()

    class Meta:
        model = Evidence
        fields = ["id", "gate", "file", "added_by", "added_at"]


class GateLineSerializer(serializers.Serializer[gate_reviews.Line]):
    number = serializers.IntegerField(source="gate.number")
    title = serializers.CharField(source="gate.title")
    level = serializers.CharField()
    judgement = JudgementSerializer(allow_null=True)
    stale = serializers.BooleanField()
    evidence = EvidenceSerializer(many=True)


class GateReviewSerializer(serializers.Serializer[gate_reviews.Review]):
    verdict = DocumentField(Verdict)
    revision = serializers.IntegerField()
    gates = GateLineSerializer(many=True, source="lines")


class AssignmentSerializer(serializers.ModelSerializer[GateAssignment]):
    class Meta:
        model = GateAssignment
        fields = ["gate", "person"]


class Review(Endpoint):
    serializer_class = GateReviewSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """The ten gates of an offer, and what they mean for it."""
        return self.one(gate_reviews.of(access.gated_offer(self.actor, offer_id)))


class Judgement(Endpoint):
    serializer_class = JudgementSerializer

    @extend_schema(request=JudgementInput)
    def put(self, request: Request, offer_id: int, number: int) -> Response:
        offer = access.gated_offer(self.actor, offer_id, judging=[number])
        body = self.read(JudgementInput)
        return self.one(gates.judge(actor=self.actor, offer=offer, gate=number, **body))


class Reconfirmation(Endpoint):
    serializer_class = GateReviewSerializer

    @extend_schema(request=None)
    def post(self, request: Request, offer_id: int) -> Response:
        """Say that your gates' stale results stand, despite an amendment."""
        offer = access.gated_offer(self.actor, offer_id)
        gates.reconfirm(actor=self.actor, offer=offer)
        return self.one(gate_reviews.of(offer))


class GateEvidence(Endpoint):
    serializer_class = EvidenceSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=EvidenceInput, responses={201: EvidenceSerializer})
    def post(self, request: Request, offer_id: int, number: int) -> Response:
        offer = access.gated_offer(self.actor, offer_id, judging=[number])
        upload = self.read(EvidenceInput)["file"]
        added = gates.add_evidence(actor=self.actor, offer=offer, gate=number, upload=upload)
        return self.one(added, status=201)


class EvidenceFile(Download):
    def get(self, request: Request, evidence_id: int) -> HttpResponseBase:
        return download(access.evidence(self.actor, evidence_id).file)


class EvidenceRemoval(Endpoint):
    @extend_schema(request=ReasonInput, responses={204: None})
    def post(self, request: Request, evidence_id: int) -> Response:
        """Remove a file that the team added by mistake."""
        evidence = judged_evidence(self.actor, evidence_id)
        gates.remove_evidence(actor=self.actor, evidence=evidence, **self.read(ReasonInput))
        return Response(status=204)


class Export(Download):
    def get(self, request: Request, offer_id: int) -> HttpResponseBase:
        """The review as YAML."""
        return gate_files.download(access.gated_offer(self.actor, offer_id))


class Import(Endpoint):
    serializer_class = GateReviewSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=GateFileInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Judge the gates on which a YAML review differs, all or none."""
        offer = access.gated_offer(self.actor, offer_id)
        access.require_any_gate(self.actor, offer.purchase)
        body = self.read(GateFileInput)
        review = read_yaml(body["file"], GateFile)
        gates.import_review(actor=self.actor, offer=offer, review=review, revision=body["revision"])
        return self.one(gate_reviews.of(offer))


class Assignments(Endpoint):
    serializer_class = AssignmentSerializer

    @extend_schema(responses=AssignmentSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        return self.many(access.purchase(self.actor, purchase_id).gate_assignments.all())


class Assignment(Endpoint):
    @extend_schema(request=AssignmentInput, responses={204: None})
    def put(self, request: Request, purchase_id: int, number: int) -> Response:
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        pk = self.read(AssignmentInput)["person"]
        person = None if pk is None else access.colleague(self.actor, purchase, pk)
        gates.assign(actor=self.actor, purchase=purchase, gate=number, person=person)
        return Response(status=204)
