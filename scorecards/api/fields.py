"""Fields that the scoring endpoints share."""

from typing import Any

from rest_framework import serializers

from core.documents import plain


class IdField(serializers.IntegerField):
    """A row, by its id."""

    def to_representation(self, value: Any) -> int:
        return value.pk


class ExactField(serializers.CharField):
    """A decimal as text, with all its digits and no more."""

    def to_representation(self, value: Any) -> str:
        return plain(value)


def ids() -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), max_length=200)


def related_ids() -> serializers.ListField:
    return serializers.ListField(child=IdField())
