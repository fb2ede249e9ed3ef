"""What a request may say after the `?`: filters, and which page of a list."""

from typing import Any

from django.core.paginator import InvalidPage
from django.db.models import QuerySet
from django.http import QueryDict
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from core.documents import LARGEST

PAGE_SIZE = 100
MOST_PAGE_SIZE = 1000


class Query(serializers.Serializer[Any]):
    """A name that is unknown or repeated is refused, so a slip never widens the answer."""

    @classmethod
    def read(cls, given: QueryDict) -> dict[str, Any]:
        query = cls(data=given.dict())
        known = f"There is no such parameter. Use {', '.join(query.fields)}."
        faults = {name: "Give this once." for name, values in given.lists() if len(values) > 1}
        faults |= {name: known for name in given if name not in query.fields}
        if faults:
            raise serializers.ValidationError(faults)
        query.is_valid(raise_exception=True)
        return dict(query.validated_data)


class Filter(Query):
    """The query of a list. Each field that a subclass adds is optional; `source` is its lookup."""

    page = serializers.IntegerField(min_value=1, max_value=LARGEST, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=MOST_PAGE_SIZE, default=PAGE_SIZE)

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            field.required = False
        return fields

    def narrow(self, items: Any, wanted: dict[str, Any]) -> Any:
        """Override this where `items` is no queryset, or a field is no lookup."""
        return items.filter(**wanted) if wanted else items


def by_id(help_text: str, **kwargs: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST, help_text=help_text, **kwargs)


def containing(field: str) -> serializers.CharField:
    return serializers.CharField(source=f"{field}__icontains", help_text="A part of it.")


class Has(serializers.BooleanField):
    """Whether a nullable field is set."""

    def __init__(self, field: str, **kwargs: Any) -> None:
        super().__init__(source=f"{field}__isnull", **kwargs)

    def to_internal_value(self, data: Any) -> bool:
        return not super().to_internal_value(data)


class Pagination(PageNumberPagination):
    def cut(self, items: Any, request: Request, *, page: int, page_size: int) -> list[Any]:
        if isinstance(items, QuerySet):
            # Rows that tie could otherwise show on two pages, or on none.
            order = items.query.order_by or items.model._meta.ordering
            items = items.order_by(*order, "pk")
        paginator = self.django_paginator_class(items, page_size)
        try:
            self.request, self.page = request, paginator.page(page)
        except InvalidPage as error:
            last = f"The last page is {paginator.num_pages}."
            raise serializers.ValidationError({"page": last}) from error
        return list(self.page)

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        return []  # `Filter` has them.

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        link = {"type": ["string", "null"], "format": "uri"}
        parts = {"count": {"type": "integer"}, "next": link, "previous": link, "results": schema}
        return {"type": "object", "required": list(parts), "properties": parts}
