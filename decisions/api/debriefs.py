from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint
from decisions import access, printing
from decisions.rules.debrief import DebriefLetter
from decisions.services import debriefs
from procurement.models import Role


class DebriefInput(serializers.Serializer[Any]):
    message = serializers.CharField(default="", allow_blank=True)
    with_marks = serializers.BooleanField(default=True)


class DebriefSerializer(serializers.Serializer[Any]):
    letter = DocumentField(DebriefLetter)
    released_at = serializers.DateTimeField(allow_null=True)


class OneDebrief(Endpoint):
    serializer_class = DebriefSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """The letter that was released, or else its draft."""
        return self.one(debriefs.latest(access.debriefed_offer(self.actor, offer_id)))

    @extend_schema(request=DebriefInput, responses={201: DebriefSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Release the letter to the vendor."""
        offer = access.debriefed_offer(self.actor, offer_id, Role.LEAD)
        released = debriefs.release(actor=self.actor, offer=offer, **self.read(DebriefInput))
        return self.one(released, status=201)


class DebriefPdf(Download):
    def get(self, request: Request, offer_id: int) -> HttpResponseBase:
        return printing.debrief(*debriefs.latest(access.debriefed_offer(self.actor, offer_id)))
