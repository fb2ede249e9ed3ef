from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from inspection.copies.pairs import Evidence, Kind
from pilots import access
from pilots.selectors import copies


class MatchingStretchSerializer(serializers.Serializer[Any]):
    start = serializers.FloatField(help_text="In seconds, in the copy.")
    end = serializers.FloatField()
    original_start = serializers.FloatField(help_text="In seconds, in the original.")


class CopyPairSerializer(serializers.Serializer[Any]):
    episode = serializers.IntegerField(source="episode_id")
    original = serializers.IntegerField(
        source="original_id", help_text="The same as `episode` where it loops on itself."
    )
    original_delivery = serializers.IntegerField(source="original.delivery_id")
    likeness = serializers.ChoiceField(get_args(Kind), source="found.kind")
    compared = serializers.ChoiceField(get_args(Evidence), source="found.evidence")
    certain = serializers.BooleanField(
        source="found.certain", help_text="False for a suspected copy, which still counts."
    )
    share = serializers.FloatField(
        source="found.share", help_text="The share of the episode's motion that matches."
    )
    difference = serializers.FloatField(
        source="found.difference", help_text="Where they match, as a share of the motion."
    )
    stretches = MatchingStretchSerializer(many=True)
    cleared = serializers.BooleanField(help_text="Whether a person has overruled it.")


class Copies(Endpoint):
    serializer_class = CopyPairSerializer

    @extend_schema(responses=CopyPairSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List a delivery's copies and suspected copies, each with its original."""
        return self.many(copies.pairs(access.delivery(self.actor, delivery_id)))
