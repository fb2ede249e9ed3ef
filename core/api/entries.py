"""The entries of an audit chain, as a list."""

from rest_framework import serializers

from core.api.queries import Filter, Query, by_id
from core.documents import LARGEST
from core.models import Entry


class EntrySerializer(serializers.ModelSerializer[Entry]):
    summary = serializers.CharField()

    class Meta:
        model = Entry
        fields = ["number", "at", "actor", "action", "summary", "text", "hash"]


class EntryQuery(Query):
    actor = by_id("The person who acted.", required=False)
    action = serializers.CharField(
        source="action__startswith", required=False, help_text="How it starts, such as `gate.`"
    )
    since = serializers.DateTimeField(source="at__gte", required=False)
    until = serializers.DateTimeField(source="at__lte", required=False)
    after = serializers.IntegerField(
        source="number__gt",
        required=False,
        min_value=0,
        max_value=LARGEST,
        help_text="The last `number` that you have read.",
    )


class EntryFilter(EntryQuery, Filter):
    pass
