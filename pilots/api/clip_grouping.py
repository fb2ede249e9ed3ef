from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from pilots import access
from pilots.api.deliveries import DeliverySerializer
from pilots.services import clip_grouping
from procurement.models import Role


class ClipGroupingInput(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the delivery, as you read it.")
    reason = serializers.CharField(max_length=2000)
    grouping = serializers.CharField(
        max_length=200,
        default="auto",
        help_text="auto, separate, folder, name, or a pattern such as {episode}_{view}.mp4.",
    )
    previews = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=100,
        allow_null=True,
        default=None,
        help_text="Patterns of the clips that add no hours. With null, Tengate guesses.",
    )


class ClipGrouping(Endpoint):
    serializer_class = DeliverySerializer

    @extend_schema(request=ClipGroupingInput)
    def put(self, request: Request, delivery_id: int) -> Response:
        """Say which clips make one episode. They are then listed and inspected again."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        body = self.read(ClipGroupingInput)
        return self.one(clip_grouping.regroup(actor=self.actor, delivery=delivery, **body))
