from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import (
    DocumentField,
    Download,
    Endpoint,
    FileSerializer,
    ReasonInput,
    RevisionField,
)
from core.api.queries import Filter, by_id
from core.http.requests import download
from core.services.files import read_yaml
from procurement import access
from procurement.access.comparison import judged_evidence
from procurement.exports import gate_files
from procurement.models import Evidence, GateAssignment, GateJudgement, Purchase, Role
from procurement.rules.gate_file import GateFile
from procurement.rules.gates import Gate, Result, Verdict
from procurement.selectors import defaults, gate_reviews
from procurement.services import gates


class JudgementInput(serializers.Serializer[Any]):
    result = serializers.ChoiceField([result.value for result in Result])
    note = serializers.CharField(default="", allow_blank=True)
    is_condition = serializers.BooleanField(default=False)
    revision = serializers.IntegerField(default=0, help_text="Of the result that you replace.")

    def validate_result(self, value: str) -> Result:
        return Result(value)


class EvidenceFileInput(serializers.Serializer[Any]):
    file = serializers.FileField()


class GateFileInput(serializers.Serializer[Any]):
    file = serializers.FileField()
    revision = serializers.IntegerField(default=0, help_text="Of the review that you change.")


class AssignmentInput(serializers.Serializer[Any]):
    gate = serializers.IntegerField()
    person = by_id("Null hands it back to the leads.", allow_null=True)


class AssignmentsInput(serializers.Serializer[Any]):
    assignments = AssignmentInput(many=True)
    revision = RevisionField(default=0)


class GatePassesInput(serializers.Serializer[Any]):
    gates = serializers.ListField(child=serializers.IntegerField())


class JudgementSerializer(serializers.ModelSerializer[GateJudgement]):
    class Meta:
        model = GateJudgement
        fields = [
            "result",
            "note",
            "is_condition",
            "revision",
            "judged_by",
            "judged_at",
            "reconfirmed_by",
            "reconfirmed_at",
        ]


class EvidenceSerializer(serializers.ModelSerializer[Evidence]):
    file = FileSerializer()

    class Meta:
        model = Evidence
        fields = ["id", "gate", "question", "file", "added_by", "added_at"]


class GateLineSerializer(serializers.Serializer[gate_reviews.GateLine]):
    number = serializers.IntegerField(source="gate.number")
    title = serializers.CharField(source="gate.title")
    level = serializers.CharField()
    judgement = JudgementSerializer(allow_null=True)
    stale = serializers.BooleanField()
    evidence = EvidenceSerializer(many=True)


class GateReviewSerializer(serializers.Serializer[gate_reviews.GateReview]):
    verdict = DocumentField(Verdict)
    revision = serializers.IntegerField()
    gates = GateLineSerializer(many=True, source="lines")


class AssignmentSerializer(serializers.ModelSerializer[GateAssignment]):
    class Meta:
        model = GateAssignment
        fields = ["gate", "person"]


class AssignmentsSerializer(serializers.Serializer[Purchase]):
    assignments = AssignmentSerializer(many=True, source="gate_assignments")
    revision = RevisionField(source="assignments_revision")


class GateCatalogueSerializer(serializers.Serializer[Any]):
    gates = serializers.ListField(child=DocumentField(Gate))


class EvidenceFilter(Filter):
    gate = serializers.IntegerField(min_value=1, max_value=10)
    question = serializers.CharField(help_text="The key of the question that the file answers.")


@access.admits(Role.COUNSEL)
class GateCatalogue(Endpoint):
    serializer_class = GateCatalogueSerializer

    def get(self, request: Request) -> Response:
        """Read the ten gates, with the evidence that each asks for."""
        return self.one({"gates": defaults.gates()})


class Review(Endpoint):
    serializer_class = GateReviewSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read the ten gates of an offer, and what they mean for it."""
        return self.one(gate_reviews.gate_review(access.gated_offer(self.actor, offer_id)))


@access.admits(Role.COUNSEL)
class Judgement(Endpoint):
    serializer_class = JudgementSerializer

    @extend_schema(request=JudgementInput)
    def put(self, request: Request, offer_id: int, number: int) -> Response:
        """Judge a gate."""
        offer = access.gated_offer(self.actor, offer_id, judging=[number])
        body = self.read(JudgementInput)
        return self.one(gates.judge(actor=self.actor, offer=offer, gate=number, **body))


class Passes(Endpoint):
    serializer_class = GateReviewSerializer

    @extend_schema(request=GatePassesInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Pass several gates that have no result yet, all or none."""
        offer = access.gated_offer(self.actor, offer_id)
        access.require_any_gate(self.actor, offer.purchase)
        gates.pass_several(actor=self.actor, offer=offer, **self.read(GatePassesInput))
        return self.one(gate_reviews.gate_review(offer))


@access.admits(Role.COUNSEL)
class Reconfirmation(Endpoint):
    serializer_class = GateReviewSerializer

    @extend_schema(request=None, responses={200: GateReviewSerializer, 204: None})
    def post(self, request: Request, offer_id: int) -> Response:
        """Say that your gates' stale results stand, despite an amendment or a changed answer.

        Counsel gets 204, since the review holds every gate.
        """
        offer = access.gated_offer(self.actor, offer_id)
        gates.reconfirm(actor=self.actor, offer=offer)
        if access.is_limited(self.actor, offer.purchase):
            return Response(status=204)
        return self.one(gate_reviews.gate_review(offer))


@access.admits(Role.COUNSEL)
class GateEvidence(Endpoint):
    serializer_class = EvidenceSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=EvidenceFileInput, responses={201: EvidenceSerializer})
    def post(self, request: Request, offer_id: int, number: int) -> Response:
        """Add a file to a gate's evidence."""
        offer = access.gated_offer(self.actor, offer_id, judging=[number])
        upload = self.read(EvidenceFileInput)["file"]
        added = gates.add_evidence(actor=self.actor, offer=offer, gate=number, upload=upload)
        return self.one(added, status=201)


class OfferEvidence(Endpoint):
    serializer_class = EvidenceSerializer
    query_class = EvidenceFilter

    @extend_schema(responses=EvidenceSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List an offer's files: on its gates, and with its answers."""
        return self.many(access.offer(self.actor, offer_id).evidence.select_related("file"))


@access.admits(Role.COUNSEL)
class EvidenceFile(Download):
    def get(self, request: Request, evidence_id: int) -> HttpResponseBase:
        """Download a file of evidence."""
        return download(access.evidence(self.actor, evidence_id).file)


@access.admits(Role.COUNSEL)
class EvidenceRemoval(Endpoint):
    @extend_schema(request=ReasonInput, responses={204: None})
    def post(self, request: Request, evidence_id: int) -> Response:
        """Remove a file that the team added by mistake."""
        evidence = judged_evidence(self.actor, evidence_id)
        gates.remove_evidence(actor=self.actor, evidence=evidence, **self.read(ReasonInput))
        return Response(status=204)


class Export(Download):
    def get(self, request: Request, offer_id: int) -> HttpResponseBase:
        """Download the gate review as YAML."""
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
        return self.one(gate_reviews.gate_review(offer))


class Assignments(Endpoint):
    serializer_class = AssignmentsSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read who judges which gate. The leads judge any."""
        return self.one(access.purchase(self.actor, purchase_id))

    @extend_schema(request=AssignmentsInput)
    def patch(self, request: Request, purchase_id: int) -> Response:
        """Hand gates to members. A gate that you leave out stays with whoever has it."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        body = self.read(AssignmentsInput)
        people = {
            item["gate"]: item["person"] and access.colleague(self.actor, purchase, item["person"])
            for item in body["assignments"]
        }
        gates.assign_all(
            actor=self.actor, purchase=purchase, people=people, revision=body["revision"]
        )
        return self.one(purchase)
