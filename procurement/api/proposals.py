from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, FileSerializer
from core.http.requests import download
from procurement import access
from procurement.access import proposals as attached
from procurement.exports import proposal_pages
from procurement.models import Role
from procurement.models.proposals import AnswerRequest, ProposalFile
from procurement.rules.proposals import price_sheet
from procurement.rules.proposals.price_sheet import PriceMapping
from procurement.rules.quote import Tier
from procurement.selectors import proposals as readings
from procurement.services import answer_requests, proposals


class ProposalFileInput(serializers.Serializer[Any]):
    file = serializers.FileField()


@extend_schema_field(
    {"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}
)
class AnswerValueField(serializers.ReadOnlyField):
    pass


class SuggestedAnswerSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="As in the `values` of an offer's answers.")
    value = AnswerValueField()
    quote = serializers.CharField(help_text="The sentence or row that it came from.")


class ProposalReadingSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    suggestions = SuggestedAnswerSerializer(many=True)
    passages = SuggestedAnswerSerializer(
        many=True, help_text="For answers in words: the file's own sentences on the subject."
    )
    currency = serializers.CharField(help_text="Of the prices. Blank if the file does not say.")
    problem = serializers.CharField(help_text="Why all or part of the file was unreadable.")


class ProposalDetailSerializer(ProposalReadingSerializer):
    conflicts = SuggestedAnswerSerializer(many=True, help_text="Statements that disagree.")
    pages = serializers.IntegerField()
    tables = serializers.JSONField(help_text="The rows of each table, by its number.")
    tiers = serializers.ListField(child=DocumentField(Tier), help_text="From the mapped table.")


class ProposalFileSerializer(serializers.ModelSerializer[ProposalFile]):
    file = FileSerializer()

    class Meta:
        model = ProposalFile
        fields = ["id", "file", "added_by", "added_at"]


class AnswerRequestSerializer(serializers.ModelSerializer[AnswerRequest]):
    keys = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = AnswerRequest
        fields = ["keys", "requested_by", "requested_at", "answered_at"]


def _described(proposal: ProposalFile) -> dict[str, Any]:
    found, mapped, contents = (
        readings.reading(proposal),
        readings.prices(proposal),
        proposal.contents,
    )
    tables = price_sheet.tables(contents.blocks)
    return {
        "id": proposal.pk,
        "suggestions": found.suggestions,
        "passages": readings.worded_answers(proposal),
        "currency": found.currency,
        "problem": proposal.problem,
        "conflicts": [item for items in found.conflicts.values() for item in items],
        "pages": contents.pages,
        "tables": {str(n): [block.cells for _, block in rows] for n, rows in tables.items()},
        "tiers": mapped.tiers if mapped else [],
    }


class ProposalFiles(Endpoint):
    serializer_class = ProposalFileSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(responses=ProposalFileSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List the files that leads have attached to an offer."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        return self.many(attached.attached(offer).defer("content"))

    @extend_schema(request=ProposalFileInput, responses={201: ProposalReadingSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Attach a vendor's file, and get the answers that it suggests. None is entered."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        added = proposals.attach(actor=self.actor, offer=offer, **self.read(ProposalFileInput))
        return Response(ProposalReadingSerializer(_described(added)).data, status=201)


class OneProposalFile(Endpoint):
    serializer_class = ProposalDetailSerializer

    def get(self, request: Request, proposal_id: int) -> Response:
        """Read an attached file's suggestions, conflicts and tables."""
        return self.one(_described(attached.proposal(self.actor, proposal_id)))

    def delete(self, request: Request, proposal_id: int) -> Response:
        """Remove an attached file, until the offer is recorded."""
        proposals.remove(actor=self.actor, proposal=attached.proposal(self.actor, proposal_id))
        return Response(status=204)


class PriceColumns(Endpoint):
    serializer_class = ProposalDetailSerializer

    @extend_schema(request=PriceMapping)
    def put(self, request: Request, proposal_id: int) -> Response:
        """Say what the columns of a price table hold, and get its prices and volume tiers."""
        proposal = attached.proposal(self.actor, proposal_id)
        mapping = self.read_document(PriceMapping)
        proposals.map_prices(actor=self.actor, proposal=proposal, mapping=mapping)
        return self.one(_described(proposal))


class OriginalFile(Download):
    def get(self, request: Request, proposal_id: int) -> HttpResponseBase:
        """Download an attached file."""
        return download(attached.proposal(self.actor, proposal_id).file)


class PagePicture(Download):
    def get(self, request: Request, proposal_id: int, number: int) -> HttpResponseBase:
        """Download one page of an attached PDF or scan, as a JPEG."""
        return proposal_pages.picture(attached.proposal(self.actor, proposal_id), number)


class AnswerRequests(Endpoint):
    serializer_class = AnswerRequestSerializer

    @extend_schema(responses=AnswerRequestSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List the requests to a vendor for missing answers."""
        return self.many(access.offer(self.actor, offer_id).answer_requests.all())

    @extend_schema(request=None, responses={201: AnswerRequestSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Ask the vendor, by mail and on their page, for whatever is still unanswered."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        return self.one(answer_requests.request(actor=self.actor, offer=offer), status=201)
