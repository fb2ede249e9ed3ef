from typing import Any

from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Download, Endpoint, ReasonInput
from core.api.queries import Filter, Has, Query, by_id
from procurement import access
from procurement.access import rfp as rfp_access
from procurement.exports import workbooks
from procurement.models import Role
from procurement.models.rfp import Clarification, EvidenceRequest, Rfp, VendorLink
from procurement.services import clarifications, evidence_requests, links, notices, rfps


class RfpInput(serializers.Serializer[Any]):
    deadline = serializers.DateTimeField()
    note = serializers.CharField(default="", allow_blank=True)


class ExtensionInput(ReasonInput):
    deadline = serializers.DateTimeField()


class VendorInvitationInput(serializers.Serializer[Any]):
    reminder = serializers.BooleanField(default=False)


class ClarificationInput(serializers.Serializer[Any]):
    wording = serializers.CharField(help_text="The question, as every vendor will read it.")
    answer = serializers.CharField()


class EvidenceRequestInput(serializers.Serializer[Any]):
    gates = serializers.ListField(child=serializers.IntegerField())
    message = serializers.CharField()


class LetterQuery(Query):
    reminder = serializers.BooleanField(default=False)


class LinkLetterSerializer(serializers.Serializer[Any]):
    subject = serializers.CharField()
    text = serializers.CharField()


class RfpSerializer(serializers.ModelSerializer[Rfp]):
    class Meta:
        model = Rfp
        fields = ["note", "deadline", "first_deadline", "issued_at", "opened_at", "opened_by"]


class VendorLinkSerializer(serializers.ModelSerializer[VendorLink]):
    url = serializers.CharField()
    has_passphrase = serializers.SerializerMethodField()

    class Meta:
        model = VendorLink
        fields = ["offer", "url", "has_passphrase", "expires_at", "revoked_at", "mailed"]

    def get_has_passphrase(self, link: VendorLink) -> bool:
        return bool(link.passphrase_hash)


class IssuedRfpSerializer(serializers.Serializer[Any]):
    rfp = RfpSerializer()
    links = VendorLinkSerializer(many=True)


class ClarificationSerializer(serializers.ModelSerializer[Clarification]):
    class Meta:
        model = Clarification
        fields = [
            "id",
            "offer",
            "question",
            "asked_at",
            "wording",
            "answer",
            "answered_at",
            "is_set_aside",
        ]


class EvidenceRequestSerializer(serializers.ModelSerializer[EvidenceRequest]):
    class Meta:
        model = EvidenceRequest
        fields = ["gate", "message", "requested_by", "requested_at", "reply", "answered_at"]


class ClarificationFilter(Filter):
    offer = by_id("The offer whose vendor asked.")
    answered = Has("answered_at")


class EvidenceRequestFilter(Filter):
    gate = serializers.IntegerField(min_value=1, max_value=10)
    answered = Has("answered_at")


class OneRfp(Endpoint):
    serializer_class = RfpSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the RFP."""
        if rfp := Rfp.for_purchase(access.purchase(self.actor, purchase_id)):
            return self.one(rfp)
        raise Http404

    @extend_schema(request=RfpInput, responses={201: IssuedRfpSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Issue the RFP to the vendors whose offers are awaited."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        sent = rfps.issue(actor=self.actor, purchase=purchase, **self.read(RfpInput))
        return Response(IssuedRfpSerializer({"rfp": purchase.rfp, "links": sent}).data, status=201)


class Extension(Endpoint):
    serializer_class = RfpSerializer

    @extend_schema(request=ExtensionInput)
    def post(self, request: Request, purchase_id: int) -> Response:
        """Extend the deadline, for every vendor alike."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        rfps.extend(actor=self.actor, purchase=purchase, **self.read(ExtensionInput))
        return self.one(purchase.rfp)


class Opening(Endpoint):
    serializer_class = RfpSerializer

    @extend_schema(request=None)
    def post(self, request: Request, purchase_id: int) -> Response:
        """Open the sealed offers. This cannot be undone."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        rfps.open_offers(actor=self.actor, purchase=purchase)
        return self.one(purchase.rfp)


class Workbook(Download):
    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download the spec, gates and questions as XLSX, for a vendor to fill in."""
        return workbooks.export(access.purchase(self.actor, purchase_id))


class Link(Endpoint):
    serializer_class = VendorLinkSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read a vendor's private link."""
        if link := VendorLink.for_offer(access.offer(self.actor, offer_id, Role.LEAD)):
            return self.one(link)
        raise Http404

    @extend_schema(request=VendorInvitationInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Make or prolong a vendor's link, and mail it."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        options = self.read(VendorInvitationInput)
        return self.one(links.invite(actor=self.actor, offer=offer, **options))

    def delete(self, request: Request, offer_id: int) -> Response:
        """Revoke a vendor's link."""
        links.revoke(actor=self.actor, offer=access.offer(self.actor, offer_id, Role.LEAD))
        return Response(status=204)


class Letter(Endpoint):
    serializer_class = LinkLetterSerializer
    query_class = LetterQuery

    def get(self, request: Request, offer_id: int) -> Response:
        """Read the letter that goes with a vendor's link, to send it yourself."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        link = VendorLink.for_offer(offer)
        if not (link and link.is_live):
            raise Http404
        subject, text = notices.invitation(offer, **self.query())
        return self.one({"subject": subject, "text": notices.letter(offer, link, text)})


class PassphraseReset(Endpoint):
    serializer_class = VendorLinkSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Reset a vendor's passphrase. This also clears the vendor's draft."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        links.reset_passphrase(actor=self.actor, offer=offer, **self.read(ReasonInput))
        return self.one(offer.link)


class Clarifications(Endpoint):
    serializer_class = ClarificationSerializer
    query_class = ClarificationFilter

    @extend_schema(responses=ClarificationSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List what the vendors have asked."""
        purchase = access.purchase(self.actor, purchase_id)
        return self.many(rfp_access.clarifications(self.actor, purchase))


class ClarificationAnswer(Endpoint):
    serializer_class = ClarificationSerializer

    @extend_schema(request=ClarificationInput)
    def post(self, request: Request, clarification_id: int) -> Response:
        """Publish an answer to every vendor."""
        asked = rfp_access.clarification_to_answer(self.actor, clarification_id)
        reply = self.read(ClarificationInput)
        clarifications.answer(actor=self.actor, clarification=asked, **reply)
        return self.one(asked)


class ClarificationAside(Endpoint):
    serializer_class = ClarificationSerializer

    @extend_schema(request=None)
    def post(self, request: Request, clarification_id: int) -> Response:
        """Set a question aside unanswered."""
        asked = rfp_access.clarification_to_answer(self.actor, clarification_id)
        clarifications.set_aside(actor=self.actor, clarification=asked)
        return self.one(asked)


@access.admits(Role.COUNSEL)
class EvidenceRequests(Endpoint):
    serializer_class = EvidenceRequestSerializer
    query_class = EvidenceRequestFilter

    @extend_schema(responses=EvidenceRequestSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List the requests for evidence, with their replies."""
        offer = access.offer(self.actor, offer_id)
        readable = access.readable_gates(self.actor, offer.purchase)
        if not readable:
            access.require_any_gate(self.actor, offer.purchase)
        return self.many(offer.evidence_requests.filter(gate__in=readable))

    @extend_schema(request=EvidenceRequestInput, responses={201: VendorLinkSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Ask the vendor for evidence. The reply is their link, with what became of the mail.

        Its `url` is blank unless you are a lead.
        """
        offer = rfp_access.offer_to_ask(self.actor, offer_id)
        wanted = self.read(EvidenceRequestInput)
        link = evidence_requests.request(actor=self.actor, offer=offer, **wanted)
        hidden = {} if access.is_lead(self.actor, offer.purchase) else {"url": ""}
        return Response({**VendorLinkSerializer(link).data, **hidden}, status=201)
