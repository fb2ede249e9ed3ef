from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, RevisionField
from decisions import access
from decisions.exports import printing
from decisions.rules.debrief import DebriefLetter
from decisions.services import debriefs
from procurement.models import Offer, Role


class DebriefDraftInput(serializers.Serializer[Any]):
    message = serializers.CharField(default="", allow_blank=True)
    with_marks = serializers.BooleanField(default=True)
    ordinary_words = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Words of the message that are also a rival's name, and are not meant as that.",
    )


class DebriefInput(DebriefDraftInput):
    revision = RevisionField(default=0)
    record = serializers.IntegerField(
        required=False, help_text="The record in force when you previewed. A later one gives 409."
    )


class DebriefSerializer(serializers.Serializer[Any]):
    letter = DocumentField(DebriefLetter)
    released_at = serializers.DateTimeField(allow_null=True)
    revision = RevisionField()
    outdated = serializers.BooleanField(
        help_text="The released letter rests on a superseded record. Preview the next one."
    )


class OneDebrief(Endpoint):
    serializer_class = DebriefSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read the debrief that was released, or else its draft."""
        return self.latest(access.debriefed_offer(self.actor, offer_id))

    @extend_schema(request=DebriefInput, responses={201: DebriefSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Release the debrief to the vendor."""
        offer = access.debriefed_offer(self.actor, offer_id, Role.LEAD)
        debriefs.release(actor=self.actor, offer=offer, **self.read(DebriefInput))
        return self.latest(offer, status=201)

    def latest(self, offer: Offer, status: int = 200) -> Response:
        shown = debriefs.latest(offer)._asdict() | {"revision": offer.debriefs.count()}
        return self.one(shown | {"outdated": debriefs.is_outdated(offer)}, status=status)


class DebriefPreview(Endpoint):
    @extend_schema(request=DebriefDraftInput, responses=DebriefLetter)
    def post(self, request: Request, offer_id: int) -> Response:
        """Preview a debrief. Nothing is stored or sent."""
        offer = access.debriefed_offer(self.actor, offer_id, Role.LEAD)
        return Response(debriefs.compose(offer, **self.read(DebriefDraftInput)).to_json())


class DebriefPdf(Download):
    def get(self, request: Request, offer_id: int) -> HttpResponseBase:
        """Download the debrief as PDF."""
        return printing.debrief(*debriefs.latest(access.debriefed_offer(self.actor, offer_id)))
