"""How an endpoint is described in the OpenAPI schema."""

import re
from typing import Any

from django.urls import resolve
from drf_spectacular import openapi
from drf_spectacular.drainage import warn
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.plumbing import ComponentIdentity, ResolvedComponent
from drf_spectacular.utils import OpenApiParameter
from pydantic.json_schema import GenerateJsonSchema

from core.api.errors import ErrorSerializer
from core.api.queries import Filter
from core.documents import Document

VERBS = {"GET": "get", "POST": "create", "PUT": "set", "PATCH": "update", "DELETE": "delete"}
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    pattern=r"^[!-~]{1,255}$",
    description="Makes a retry safe. Choose a new value, such as a UUID, for each new request. "
    "For 24 hours, the same request with the same key does nothing again: it gets the first "
    "answer, with the header `Idempotent-Replayed: true`. Another request with it gets 422.",
)


class AutoSchema(openapi.AutoSchema):
    """Takes the id from the route's name, and the summary from the handler's docstring."""

    #: An `Endpoint`, which cannot be imported while it is being defined.
    view: Any

    def get_operation_id(self) -> str:
        name = resolve(re.sub(r"\{\w+\}", "1", self.path)).url_name or ""
        if self.method == "POST":
            return f"create_{_singular(name)}"
        if self._lists():
            return f"list_{name}"
        return f"{'download' if self.view.is_download else VERBS[self.method]}_{name}"

    def get_summary(self) -> str:
        summary = self._sentences()[0].removesuffix(".")
        if not summary:
            warn(f"{self.method} {self.path} needs a docstring, which starts with its summary")
        return summary

    def get_description(self) -> str:  # type: ignore[override]
        return "".join(self._sentences()[1:])

    def get_tags(self) -> list[str]:
        """The module, for which the generator puts a heading."""
        return [type(self.view).__module__]

    def get_override_parameters(self) -> list[Any]:
        if self.method == "POST":
            return [IDEMPOTENCY_KEY]
        if self.method != "GET":
            return []
        query = self.view.query_class
        return [query] if self._lists() or query is not Filter else []

    def get_serializer_name(self, serializer: Any, direction: Any) -> str:
        return type(serializer).__name__.removesuffix("Input")

    def _sentences(self) -> list[str]:
        text = " ".join((getattr(self.view, self.method.lower()).__doc__ or "").split())
        return re.split(r"(?<=\.) ", text, maxsplit=1)

    def _lists(self) -> bool:
        return self.method == "GET" and self._is_list_view()

    def _get_request_for_media_type(self, serializer: Any, direction: Any = "request") -> Any:
        # Each input says itself what is optional: a PATCH still needs its revision.
        method, self.method = self.method, "PUT"
        try:
            return super()._get_request_for_media_type(serializer, direction)
        finally:
            self.method = method

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        if direction == "response":
            schema["required"] = sorted(schema.get("properties", ()))
        return schema

    def _insert_field_validators(self, field: Any, schema: Any) -> None:
        super()._insert_field_validators(field, schema)
        # "An address, or blank": to a reader that checks no formats, a blank is both.
        if "oneOf" in schema:
            schema["anyOf"] = schema.pop("oneOf")

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        shape = self.resolve_serializer(ErrorSerializer, "response").ref
        error = {"application/json": {"schema": shape}}
        return super()._get_response_bodies(direction) | {
            "4XX": {"description": "The request was not taken. `code` says why.", "content": error},
            "5XX": {"description": "The server could not do it.", "content": error},
        }


class DocumentSchema(OpenApiSerializerExtension):
    """A `Document` as it is read, or as it is written: they differ in what may be left out."""

    target_class = Document
    match_subclasses = True
    priority = 1

    def get_name(self, auto_schema: Any, direction: Any) -> str:
        return self.target.__name__

    def get_identity(self, auto_schema: Any, direction: Any) -> Any:
        return _identity(self.map_serializer(auto_schema, direction))

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        suffix = "Request" if direction == "request" else ""
        schema = self.target.model_json_schema(
            ref_template=f"#/components/schemas/{{model}}{suffix}",
            mode="validation" if suffix else "serialization",
            schema_generator=_Generator,
        )
        for name, part in schema.pop("$defs", {}).items():
            kind = ResolvedComponent.SCHEMA
            auto_schema.registry.register_on_missing(
                ResolvedComponent(name + suffix, kind, part, _identity(part))
            )
        return schema


class _Generator(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        return self.mode == "serialization" or super().field_is_required(field, total)

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _identity(schema: dict[str, Any]) -> ComponentIdentity:
    """By content, so that two different documents of one name draw a warning."""
    return ComponentIdentity(sorted(schema.get("properties", schema.get("enum", ()))))


def _singular(name: str) -> str:
    return re.sub(r"(?<=ch)es$|(?<![si])s$", "", re.sub(r"ies$", "y", name))
