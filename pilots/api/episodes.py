from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, ReasonInput
from core.api.queries import Filter, by_id
from core.models import User
from pilots import access
from pilots.api.copies import CopyPairSerializer
from pilots.models import Delivery, Episode, Ruling
from pilots.rules.plan import CHECKS
from pilots.selectors import copies, episode_rows, episodes, playback, rulings
from pilots.services import bulk_rulings, evidence


class EpisodeRulingInput(ReasonInput):
    usable = serializers.BooleanField()


class EpisodeRulingSerializer(serializers.ModelSerializer[Ruling]):
    class Meta:
        model = Ruling
        fields = ["usable", "reason", "made_by", "made_at"]


class SelectedEpisodeInput(serializers.Serializer[Any]):
    id = by_id("An episode of the delivery.")
    version = serializers.CharField(
        required=False, help_text="The one that you read. If it has changed, nothing is saved."
    )


class BulkRulingInput(EpisodeRulingInput):
    episodes = SelectedEpisodeInput(many=True)


class BulkRulingSerializer(serializers.Serializer[Any]):
    ruled = serializers.ListField(child=serializers.IntegerField())
    unchanged = serializers.ListField(
        child=serializers.IntegerField(), help_text="Those that already had the outcome."
    )


class EpisodeWarningSerializer(serializers.Serializer[Any]):
    check = serializers.CharField()
    reason = serializers.CharField()


class CheckFindingSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(["pass", "warn", "fail", "not_checked"])
    reason = serializers.CharField()
    frames = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The first and last frame of each stretch at fault.",
    )


class EpisodeRowSerializer(serializers.ModelSerializer[Episode]):
    seconds = serializers.DecimalField(None, 6)
    idle_seconds = serializers.DecimalField(None, 6, allow_null=True)
    long_pause_seconds = serializers.DecimalField(
        None, 6, help_text="The idle time beyond the longest pause that counts."
    )
    usable_seconds = serializers.DecimalField(None, 6)
    outcome = serializers.ChoiceField(Episode.Status.choices)
    cause = serializers.CharField()
    task = serializers.SerializerMethodField(help_text="Null while you may have to relabel it.")
    warnings = serializers.SerializerMethodField(
        help_text="The checks that warn, and those that fail without being its `cause`."
    )
    version = serializers.SerializerMethodField(help_text="Send it back when you rule on many.")

    class Meta:
        model = Episode
        fields = [
            *("id", "batch", "name", "seconds", "outcome", "cause"),
            *("task", "site", "operator", "rig"),
            *("idle_seconds", "long_pause_seconds", "usable_seconds", "warnings", "version"),
        ]

    def get_task(self, episode: Episode) -> str | None:
        return None if episode.pk in self.context["hidden"] else episode.task

    @extend_schema_field(EpisodeWarningSerializer(many=True))
    def get_warnings(self, episode: Episode) -> Any:
        return EpisodeWarningSerializer(self.context["rows"][episode.pk].warnings, many=True).data

    def get_version(self, episode: Episode) -> str:
        return self.context["versions"][episode.pk]


def _context(user: User, delivery: Delivery, page: Sequence[Episode]) -> dict[str, Any]:
    hidden = episodes.hidden_tasks(user, delivery, page)
    rows = episode_rows.of_delivery(page, is_blind=bool(hidden))
    return {
        "hidden": hidden,
        "rows": {row.episode.pk: row for row in rows},
        "versions": rulings.versions(page),
    }


class EpisodeSerializer(EpisodeRowSerializer):
    checks = serializers.SerializerMethodField()
    cameras = serializers.SerializerMethodField()
    rulings = EpisodeRulingSerializer(many=True)
    pair = serializers.SerializerMethodField(help_text="What it is a copy of, or may be.")

    class Meta(EpisodeRowSerializer.Meta):
        fields = [
            *EpisodeRowSerializer.Meta.fields,
            *("fingerprint", "checks", "cameras", "rulings", "pair"),
        ]

    @extend_schema_field(CopyPairSerializer(allow_null=True))
    def get_pair(self, episode: Episode) -> dict[str, Any] | None:
        pair = copies.pair_of(episode)
        return CopyPairSerializer(pair).data if pair else None

    def get_cameras(self, episode: Episode) -> list[str]:
        return playback.cameras(episode)

    @extend_schema_field(serializers.DictField(child=CheckFindingSerializer()))
    def get_checks(self, episode: Episode) -> dict[str, Any]:
        return self.context["rows"][episode.pk].findings


class EpisodeFilter(Filter):
    outcome = serializers.ChoiceField(Episode.Status.choices)
    cause = serializers.CharField(
        help_text="What its hours are charged to: a loss's `cause`, or `(none)` for an empty one."
    )
    warning = serializers.ChoiceField(
        [episodes.ANY_WARNING, *CHECKS], help_text="A check among its `warnings`."
    )
    idle = serializers.ChoiceField(
        list(episodes.IDLE),
        help_text="`any` pause, `long` pauses that cost time, or at least `25` or `50` per cent.",
    )
    name = serializers.CharField(help_text="A part of it.")
    task = serializers.CharField()
    site = serializers.CharField()
    operator = serializers.CharField()
    rig = serializers.CharField()
    batch = by_id("A batch.")

    def narrow(self, items: Any, wanted: dict[str, Any]) -> Any:
        """`explorer` has applied the others, since it knows which tasks to hide."""
        return items.filter(batch=wanted["batch"]) if "batch" in wanted else items


class Episodes(Endpoint):
    serializer_class = EpisodeRowSerializer
    query_class = EpisodeFilter

    @extend_schema(responses=EpisodeRowSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List a delivery's episodes, in recorded order."""
        delivery = access.delivery(self.actor, delivery_id)
        wanted = {name: text for name, text in self.query().items() if name in episodes.FILTERS}
        page = self.page(episodes.episodes(self.actor, delivery, wanted))
        context = _context(self.actor, delivery, page)
        return self.get_paginated_response(self.rows(page, context=context))


class OneEpisode(Endpoint):
    serializer_class = EpisodeSerializer

    def get(self, request: Request, episode_id: int) -> Response:
        """Read an episode, with each check's finding."""
        episode = access.episode(self.actor, episode_id)
        context = _context(self.actor, episode.delivery, [episode])
        return Response(self.get_serializer(episode, context=context).data)


class Rulings(Endpoint):
    serializer_class = EpisodeRulingSerializer

    @extend_schema(request=EpisodeRulingInput, responses={201: EpisodeRulingSerializer})
    def post(self, request: Request, episode_id: int) -> Response:
        """Overrule the checks on one episode."""
        episode = access.episode(self.actor, episode_id, *access.HANDLERS)
        body = self.read(EpisodeRulingInput)
        return self.one(evidence.overrule(actor=self.actor, episode=episode, **body), status=201)


class BulkRulings(Endpoint):
    serializer_class = BulkRulingSerializer

    @extend_schema(request=BulkRulingInput, responses=BulkRulingSerializer)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Rule on up to 5,000 episodes at once. If one is refused, no ruling is saved."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(BulkRulingInput)
        selected = {each["id"]: each.get("version") for each in body.pop("episodes")}
        made = bulk_rulings.overrule_many(
            actor=self.actor, delivery=delivery, episodes=selected, **body
        )
        ruled = [each.episode_id for each in made]
        return self.one({"ruled": ruled, "unchanged": sorted({*selected} - {*ruled})})
