from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from core.api.queries import Query
from procurement import access
from procurement.models import Role
from tengate.dashboard import search


class SearchQuery(Query):
    q = serializers.CharField(max_length=search.MOST_CHARACTERS, help_text="Every word must match.")
    kind = serializers.ChoiceField(search.Kind.choices, required=False)
    limit = serializers.IntegerField(
        min_value=1, max_value=search.MOST_HITS, default=20, help_text="For each kind."
    )

    def validate_q(self, text: str) -> str:
        if fault := search.fault(text):
            raise serializers.ValidationError(fault)
        return text


class HitSerializer(serializers.Serializer[search.Hit]):
    kind = serializers.ChoiceField(search.Kind.choices)
    id = serializers.IntegerField()
    title = serializers.CharField()
    detail = serializers.CharField()
    url = serializers.CharField(help_text="The path of its page.")


class SearchResultsSerializer(serializers.Serializer[Any]):
    results = HitSerializer(many=True)
    has_more = serializers.ListField(
        child=serializers.ChoiceField(search.Kind.choices),
        help_text="The kinds that have more matches than `limit`.",
    )


@access.admits(Role.FINANCE, Role.COUNSEL)
class Search(Endpoint):
    serializer_class = SearchResultsSerializer
    query_class = SearchQuery

    def get(self, request: Request) -> Response:
        """Find purchases, vendors, offers, deliveries and episodes that you can open."""
        wanted = self.query()
        kinds = [search.Kind(wanted["kind"])] if "kind" in wanted else list(search.Kind)
        groups = search.find(self.actor, wanted["q"], kinds=kinds, limit=wanted["limit"])
        return self.one(
            {
                "results": [hit for group in groups for hit in group.hits],
                "has_more": [group.kind for group in groups if group.has_more],
            }
        )
