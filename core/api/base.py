"""The base of every API view."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar, cast

from django.db.models import QuerySet
from django.http import QueryDict
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.parsers import check_limits
from core.api.queries import Filter, Pagination, Query
from core.documents import Document
from core.errors import DomainError
from core.models import StoredFile, User

D = TypeVar("D", bound=Document)


class Endpoint(GenericAPIView[Any]):
    """Reads through `access` and writes through a service. `serializer_class` is its output."""

    http_method_names = ["get", "head", "post", "put", "patch", "delete"]
    #: What a GET may say after the `?`.
    query_class: type[Query] = Filter
    is_download = False

    @property
    def actor(self) -> User:
        return cast(User, self.request.user)

    def read(self, input_class: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        """The request's body, validated."""
        data = self.request.data
        body = input_class(data=data, context=self.get_serializer_context())
        if isinstance(data, QueryDict):
            check_limits(dict(data.lists()))
        body.is_valid(raise_exception=True)
        # What was read may be sent back whole. Any other name is an error.
        given: Any = self.get_serializer() if self.serializer_class else body
        known = {*body.fields, *given.fields}
        if unknown := [name for name in data if name.partition(".")[0] not in known]:
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such field."))
        check_limits(body.validated_data)
        return body.validated_data

    def read_document(self, document_class: type[D]) -> D:
        document = DocumentField(document_class).to_internal_value(self.request.data)
        check_limits(document)
        return document

    def query(self) -> dict[str, Any]:
        return self.query_class.read(self.request.query_params)

    def one(self, item: object, *, status: int = 200) -> Response:
        return Response(self.get_serializer(item).data, status=status)

    def many(
        self, items: QuerySet[Any] | Sequence[Any], each: Callable[[Any], Any] | None = None
    ) -> Response:
        """A page of the items that pass the filters. `each` prepares one for the serializer."""
        return self.get_paginated_response(self.rows(self.page(items), each))

    def page(self, items: QuerySet[Any] | Sequence[Any]) -> list[Any]:
        wanted = self.query()
        place = {name: wanted.pop(name) for name in ("page", "page_size")}
        found = cast(Filter, self.query_class()).narrow(items, wanted)
        return cast(Pagination, self.paginator).cut(found, self.request, **place)

    def rows(self, page: list[Any], each: Callable[[Any], Any] | None = None, **kwargs: Any) -> Any:
        """Makes no query: the page comes with all that its rows show."""
        return self.get_serializer([*map(each, page)] if each else page, many=True, **kwargs).data


@extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
class Download(Endpoint):
    """Answers with a file, whatever type the client says that it accepts."""

    is_download = True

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


class RevisionField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"help_text": "Send back the one that you read.", **kwargs})


class PersonSerializer(serializers.ModelSerializer[User]):
    revision = RevisionField()

    class Meta:
        model = User
        fields = ["id", "name", "email", "is_admin", "is_active", "revision"]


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
