"""What programs can rely on, apart from Python names, and the file that keeps it for a release.

A surface maps each subject, such as "command verify", to its parts. A part that a caller must
give ends in "!".
"""

import ast
import json
import os
import re
import runpy
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import click
from django.urls import URLResolver, get_resolver
from drf_spectacular.settings import spectacular_settings

import tengate
from messaging.rules import events as webhooks
from tengate.celery import app
from tengate.cli import main

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))
ROOT = Path(tengate.__file__).parents[1]
PACKAGES = sorted(
    path.parent.name for path in ROOT.glob("*/__init__.py") if path.parent.name != "tests"
)
VARIABLE = re.compile(r"TENGATE_[A-Z0-9_]*[A-Z0-9]|(DATABASE|EMAIL|REDIS)_URL")
#: Tengate sets these for its own processes.
INTERNAL = {"TENGATE_ALIVE_FILE", "TENGATE_ON_LOOPBACK"}


def write(release, surface):
    lines = [f"{subject} = {' '.join(parts)}".rstrip(" =") for subject, parts in surface.items()]
    (release / "surface.txt").write_text("\n".join(lines) + "\n")


def read(release, *kinds):
    lines = [line.partition(" = ") for line in (release / "surface.txt").read_text().splitlines()]
    return {subject: parts.split() for subject, _, parts in lines if subject.split()[0] in kinds}


def breaks(released, present):
    for subject, parts in released.items():
        if subject not in present:
            yield f"{subject} is gone"
            continue
        kept = {part.rstrip("!") for part in present[subject]}
        yield from (f"{subject} lost {p.rstrip('!')}" for p in parts if p.rstrip("!") not in kept)
        for part in present[subject]:
            if part.endswith("!") and part not in parts:
                yield f"{subject} now requires {part[:-1]}"


def routes():
    """The methods are those of the access table, which tests/access holds to the views."""
    methods = {}
    for line in (ROOT / "tests/access/table.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            name, listed, *_ = line.split()
            methods.setdefault(name, set()).update(listed.split(","))
    return {
        f"route {name} /{path}": sorted(methods.get(name, ()))
        for name, path in sorted(_paths(get_resolver().url_patterns))
    }


def _paths(patterns, namespace="", start=""):
    for entry in patterns:
        path = f"{start}{entry.pattern}"
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else ""
            yield from _paths(entry.url_patterns, namespace + inner, path)
        else:
            yield f"{namespace}{entry.name}", path


def openapi():
    return spectacular_settings.DEFAULT_GENERATOR_CLASS().get_schema(public=True)


def api(schema):
    found = {}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            parts = [
                f"?{each['name']}{'!' * each.get('required', False)}"
                for each in operation.get("parameters", ())
                if each["in"] != "path"
            ]
            bodies = {"body": operation.get("requestBody", {})} | operation["responses"]
            for name, body in bodies.items():
                if name == "body" or name.startswith("2"):
                    parts.append(name + "!" * body.get("required", False) if body else "")
                    for content in body.get("content", {}).values():
                        parts += _fields(content["schema"], name, is_input=name == "body")
            subject = f"operation {operation['operationId']} {method.upper()} {path}"
            found[subject] = sorted(set(parts) - {""})
    for name, component in schema["components"]["schemas"].items():
        parts = _fields(component, "", is_input=name.endswith("Request"))
        found[f"component {name}"] = sorted(set(parts))
    return dict(sorted(found.items()))


def _fields(schema, path, *, is_input):
    """Each field's path; with ":" the component that it holds, and with "=" each choice."""
    if not isinstance(schema, dict):
        return
    if "$ref" in schema:
        yield f"{path}:{schema['$ref'].rpartition('/')[2]}"
    yield from (f"{path}={choice}".replace(" ", "_") for choice in schema.get("enum", ()) if choice)
    for name, field in schema.get("properties", {}).items():
        inner = f"{path}.{name}".lstrip(".")
        yield inner + "!" * (is_input and name in schema.get("required", ()))
        yield from _fields(field, inner, is_input=is_input)
    alternatives = [each for key in ("allOf", "anyOf", "oneOf") for each in schema.get(key, ())]
    for each in (schema.get("items"), schema.get("additionalProperties"), *alternatives):
        yield from _fields(each, path, is_input=is_input)


def commands(command=main, name="tengate"):
    context, parts = click.Context(command), []
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        is_argument = each in arguments
        flags = [f"argument{arguments.index(each) + 1}"] if is_argument else each.opts
        parts += [flag + "!" * each.required for flag in (*flags, *each.secondary_opts)]
    found = {f"command {name}": parts}
    if isinstance(command, click.Group):
        for sub in command.list_commands(context):
            found |= commands(command.get_command(context, sub), f"{name} {sub}")
    return found


def keys(value, path=""):
    """The path of each key in parsed JSON."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if isinstance(value, dict):
        inner = {f"{path}.{key}".lstrip(".").replace(" ", "_"): it for key, it in value.items()}
        return {*inner, *(key for name, item in inner.items() for key in keys(item, name))}
    return set()


def printed_keys(outputs):
    return {f"json {name}": sorted(keys(json.loads(text))) for name, text in outputs.items()}


def settings():
    """What the settings read as they load, and what the source names for reading later."""
    environ = type(os.environ)
    with mock.patch.object(
        environ, "__getitem__", autospec=True, side_effect=environ.__getitem__
    ) as reads:
        runpy.run_path(str(ROOT / "tengate/settings.py"))
    names = {call.args[1] for call in reads.call_args_list}
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        if VARIABLE.search(source := path.read_text()):
            nodes = ast.walk(ast.parse(source))
            names |= {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    return {f"setting {name}": [] for name in sorted(names - INTERNAL) if VARIABLE.fullmatch(name)}


def events():
    """Each type of webhook with its outcomes, and the keys and ids that a body can have."""
    found = {f"event {name}": [] for name in (*webhooks.TYPES, webhooks.TEST)}
    for name, outcome in sorted(set(webhooks.DECISIONS.values())):
        found[f"event {name}"].append(outcome)
    event = webhooks.Event(webhooks.TEST, datetime.now(UTC), "", 1, dict.fromkeys(webhooks.IDS))
    return found | {"event body": sorted(keys(webhooks.webhook_body(event)))}


def tasks():
    """A queued job or message names its task, and may wait through an upgrade."""
    app.loader.import_default_modules()
    return {f"task {name}": [] for name in sorted(app.tasks) if not name.startswith("celery.")}
