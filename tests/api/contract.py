"""What every answer of the API has to keep to."""

from contextlib import contextmanager
from unittest import mock

from django.db import connection
from django.test.utils import CaptureQueriesContext
from jsonschema import Draft202012Validator

from core.api.base import Endpoint
from tengate.api.schema import document


def template(route):
    """A route as the schema writes it."""
    parts = [
        f"{{{part.strip('<>').rpartition(':')[2]}}}" if part.startswith("<") else part
        for part in route.split("/")
    ]
    return "/" + "/".join(parts)


def faults(response):
    """Where a response of Django's test client departs from the schema."""
    if response.resolver_match.url_name == "schema":
        return []
    path = document()["paths"][template(response.resolver_match.route)]
    promised = path[response.request["REQUEST_METHOD"].lower()]["responses"]
    status = (
        str(response.status_code)
        if response.status_code < 400
        else f"{response.status_code // 100}XX"
    )
    if status not in promised:
        return [f"status {status} is not in the schema"]
    content = promised[status].get("content", {})
    if response.get("Content-Type") != "application/json" or response.streaming:
        return [f"status {status} holds no JSON"] if "application/json" in content else []
    if "application/json" not in content:
        return [f"status {status} holds JSON"]
    schema = content["application/json"]["schema"] | {"components": document()["components"]}
    errors = Draft202012Validator(schema).iter_errors(response.json())
    return sorted({f"{error.json_path}: {error.message[:200]}" for error in errors})[:5]


@contextmanager
def queries_by_rows():
    """Gathers the queries made while a page's rows are written, which would grow with the list."""
    made, rows = [], Endpoint.rows

    def watched(*args, **kwargs):
        with CaptureQueriesContext(connection) as captured:
            data = rows(*args, **kwargs)
        made.extend(f"a row queries: {query['sql'][:120]}" for query in captured)
        return data

    with mock.patch.object(Endpoint, "rows", watched):
        yield made
