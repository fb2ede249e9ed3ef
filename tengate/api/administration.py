"""An administrator's view over the installation: its chain, and purchases that lack a lead."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import access
from core.api.base import Endpoint
from core.api.entries import EntryFilter, EntrySerializer
from procurement.access import leaderless_purchases
from procurement.models import Purchase
from procurement.services import team


class AppointmentInput(serializers.Serializer[Any]):
    person = serializers.IntegerField()


class LeaderlessPurchaseSerializer(serializers.ModelSerializer[Purchase]):
    class Meta:
        model = Purchase
        fields = ["id", "title"]


class Activity(Endpoint):
    serializer_class = EntrySerializer
    query_class = EntryFilter

    @extend_schema(responses=EntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the changes to accounts, newest first."""
        return self.many(access.installation_entries(self.actor))


class Leaderless(Endpoint):
    serializer_class = LeaderlessPurchaseSerializer

    @extend_schema(responses=LeaderlessPurchaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the purchases whose leads have all left."""
        return self.many(leaderless_purchases(self.actor))


class Appointment(Endpoint):
    @extend_schema(request=AppointmentInput, responses={204: None})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Appoint a lead where none is left."""
        purchase = get_object_or_404(leaderless_purchases(self.actor), pk=purchase_id)
        person = access.managed_person(self.actor, self.read(AppointmentInput)["person"])
        team.appoint_lead(actor=self.actor, purchase=purchase, person=person)
        return Response(status=204)
