from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, ReasonInput
from pilots import access, explorer
from pilots.models import Episode, Ruling
from pilots.services import evidence


class EpisodeRulingInput(ReasonInput):
    usable = serializers.BooleanField()


class EpisodeRulingSerializer(serializers.ModelSerializer[Ruling]):
    class Meta:
        model = Ruling
        fields = ["usable", "reason", "made_by", "made_at"]


class EpisodeRowSerializer(serializers.ModelSerializer[Episode]):
    seconds = serializers.DecimalField(None, 6)
    outcome = serializers.ChoiceField(Episode.Status.choices)
    cause = serializers.CharField()
    task = serializers.SerializerMethodField(help_text="Null while you may have to relabel it.")

    class Meta:
        model = Episode
        fields = [
            *("id", "batch", "name", "seconds", "outcome", "cause"),
            *("task", "site", "operator", "rig"),
        ]

    def get_task(self, episode: Episode) -> str | None:
        return None if episode.pk in self.context["hidden"] else episode.task


class EpisodeSerializer(EpisodeRowSerializer):
    checks = serializers.SerializerMethodField()
    rulings = EpisodeRulingSerializer(many=True)

    class Meta(EpisodeRowSerializer.Meta):
        fields = [*EpisodeRowSerializer.Meta.fields, "fingerprint", "checks", "rulings"]

    def get_checks(self, episode: Episode) -> dict[str, Any]:
        return episode.reading.findings if hasattr(episode, "reading") else {}


class Episodes(Endpoint):
    serializer_class = EpisodeRowSerializer

    @extend_schema(
        parameters=[OpenApiParameter(name) for name in explorer.FILTERS],
        responses=EpisodeRowSerializer(many=True),
    )
    def get(self, request: Request, delivery_id: int) -> Response:
        delivery = access.delivery(self.actor, delivery_id)
        found = explorer.episodes(self.actor, delivery, explorer.chosen(request.query_params))
        page = self.paginate_queryset(found) or []
        context = {"hidden": explorer.hidden_tasks(self.actor, delivery, page)}
        rows = self.get_serializer(page, many=True, context=context)
        return self.get_paginated_response(rows.data)


class OneEpisode(Endpoint):
    serializer_class = EpisodeSerializer

    def get(self, request: Request, episode_id: int) -> Response:
        episode = access.episode(self.actor, episode_id)
        context = {"hidden": explorer.hidden_tasks(self.actor, episode.delivery, [episode])}
        return Response(self.get_serializer(episode, context=context).data)


class Rulings(Endpoint):
    serializer_class = EpisodeRulingSerializer

    @extend_schema(request=EpisodeRulingInput, responses={201: EpisodeRulingSerializer})
    def post(self, request: Request, episode_id: int) -> Response:
        """Overrule the checks on one episode."""
        episode = access.episode(self.actor, episode_id, *access.HANDLERS)
        body = self.read(EpisodeRulingInput)
        return self.one(evidence.overrule(actor=self.actor, episode=episode, **body), status=201)
