"""The base of every API view."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar, cast

from django.db.models import QuerySet
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from core.documents import Document
from core.errors import DomainError
from core.models import StoredFile, User

D = TypeVar("D", bound=Document)


class Endpoint(GenericAPIView[Any]):
    """Reads through `access` and writes through a service. `serializer_class` is its output."""

    @property
    def actor(self) -> User:
        return cast(User, self.request.user)

    def read(self, input_class: type[serializers.Serializer[Any]], **kwargs: Any) -> dict[str, Any]:
        """The request's body, validated."""
        body = input_class(data=self.request.data, context=self.get_serializer_context(), **kwargs)
        body.is_valid(raise_exception=True)
        return body.validated_data

    def one(self, item: object, *, status: int = 200) -> Response:
        return Response(self.get_serializer(item).data, status=status)

    def many(self, items: QuerySet[Any] | Sequence[Any]) -> Response:
        page = self.paginate_queryset(cast(QuerySet[Any], items))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


@extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
class Download(Endpoint):
    """Answers with a file, whatever type the client says that it accepts."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


class DocumentField(serializers.Field[D, Any, Any, Any], Generic[D]):
    """A `Document` as part of a body."""

    def __init__(self, document_class: type[D], **kwargs: Any) -> None:
        self.document_class = document_class
        super().__init__(**kwargs)

    def to_representation(self, value: D) -> Any:
        return value.to_json()

    def to_internal_value(self, data: Any) -> D:
        try:
            return self.document_class.parse(data)
        except DomainError as error:
            raise serializers.ValidationError(dict(error.fields) or error.message) from error


class DocumentFieldSchema(OpenApiSerializerFieldExtension):
    target_class = DocumentField

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        return auto_schema.resolve_serializer(self.target.document_class, direction).ref


class PersonSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["id", "name", "email", "is_admin", "is_active"]


class FileSerializer(serializers.ModelSerializer[StoredFile]):
    class Meta:
        model = StoredFile
        fields = ["name", "size", "sha256"]


class ReasonInput(serializers.Serializer[Any]):
    reason = serializers.CharField()


class SheetInput(serializers.Serializer[Any]):
    """For a multipart endpoint, whose values go to `sheet_files.read`."""

    file = serializers.FileField()
    answers = serializers.DictField(
        child=serializers.CharField(),
        default=dict,
        help_text="Settles an `ambiguous` error: send the field that it names.",
    )
