"""Sending made-up requests to the demo's purchases, and noting each answer that is at fault."""

import json
import traceback
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

from django.core.cache import cache
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import resolve, reverse

from tengate.api.schema import document
from tests.access.test_routes import ROLES, ROUTES, TABLE, person_of
from tests.api import contract

JSON = "application/json"
SIGNED_IN = [role for role in reversed(ROLES) if role not in ("nobody", "vendor")]
REVISIONS = ("revision", "replaces", "version", "fingerprint", "content_hash")


class Target:
    """One operation, with the demo's scenes that can fill its path: the access table's first."""

    def __init__(self, world, route, method, scene, cells):
        self.world, self.route, self.method = world, route, method
        fitting = [name for name, ids in world.scenes.items() if set(ROUTES[route]) <= set(ids)]
        self.scenes = list(dict.fromkeys([scene, *fitting])) if ROUTES[route] else [scene]
        self.roles = sorted(SIGNED_IN, key=lambda role: cells[role] != "ok")
        self.template = contract.template(resolve(self.path(scene)).route)
        self.described = document()["paths"][self.template][method.lower()]
        self.media_type = next(iter(self.described.get("requestBody", {}).get("content", [JSON])))

    def __str__(self):
        return f"{self.method} {self.template}"

    def path(self, scene, **changed):
        values = self.world.scenes.get(scene, {}) | changed
        return reverse(self.route, kwargs={name: values[name] for name in ROUTES[self.route]})


def targets(world):
    """Where the table has several rows for an operation, the last is the one that lets most in."""
    rows = {(route, method): rest for route, method, *rest in TABLE if route.startswith("api:")}
    del rows["api:schema", "GET"]
    return [Target(world, *key, *rest) for key, rest in rows.items()]


class Probe:
    def __init__(self, world):
        self.world, self.client = world, Client(raise_request_exception=False)
        self.faults, self.statuses, self.about = {}, Counter(), ""

    def request(self, role, method, path, body=b"", media_type=JSON):
        cache.clear()  # Rate limits count in it.
        headers = {"Authorization": f"Bearer {person_of(self.world, role).token}"}
        response = self.client.generic(method, path, body, media_type, headers=headers)
        if response.streaming:
            b"".join(response)
        self.statuses[response.status_code] += 1
        if response.exc_info:
            frames = traceback.extract_tb(response.exc_info[2])
            ours = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            place = f"{Path(ours.filename).name}:{ours.lineno}"
            found = {f"{response.exc_info[0].__name__} at {place}": response.exc_info[1]}
        elif response.status_code >= 500:
            found = {f"{method} {path}": response.content}
        else:
            name = response.status_code == 404 or response.resolver_match.url_name
            found = {} if name is True else {f"{name}: {f}": "" for f in contract.faults(response)}
        for fault, cause in found.items():
            sent = f"{method} {path[:200]} as {role}: {self.about or body[:300]}"
            self.faults.setdefault(fault, f"{fault}: {str(cause)[:200]}\n    {sent}")
        return response

    def send(self, target, role, path, body=None, query=None, then=()):
        """Undone afterwards. `then` are paths to read while a change that was taken still holds."""
        path += f"?{urlencode(query, doseq=True, errors='ignore')}" if query else ""
        with transaction.atomic():
            response = self.request(role, target.method, path, *_encoded(body, target.media_type))
            for other in then if response.status_code < 300 else ():
                self.request("lead", "GET", other)
            transaction.set_rollback(True)
        return response

    def read(self, path, role="lead"):
        response = self.client.get(
            path, headers={"Authorization": f"Bearer {person_of(self.world, role).token}"}
        )
        return response.json() if response.status_code == 200 and not response.streaming else {}

    def report(self):
        print(f"{self.statuses.total():,} requests: {dict(sorted(self.statuses.items()))}")
        return "\n".join(self.faults.values())


def grounded(body, world, scene, current):
    """With real ids and revisions, without which a made-up body rarely reaches the rules."""
    if not isinstance(body, dict):
        return body
    ids, scorers = world.scenes.get(scene, {}), [world.cast[f"scorer{n}"].pk for n in (1, 2)]
    real = {"offer": ids.get("offer_id"), "offers": [ids.get("offer_id")], "gates": [4], "gate": 4}
    real |= {"scorers": scorers, "scorer": scorers[1], "absent": world.cast["approver"].pk}
    real |= dict.fromkeys(("person", "deputy", "referee", "replacement"), world.cast["viewer"].pk)
    real |= {name: current.get(name, 1) for name in REVISIONS}

    def filled(name, value):
        if name in real:
            return real[name]
        if isinstance(value, list):
            return [grounded(item, world, scene, {}) for item in value]
        return value

    return {name: filled(name, value) for name, value in body.items()}


def _encoded(body, media_type):
    if body is None:
        return b"", media_type
    if media_type == JSON:
        return json.dumps(body, default=repr).encode(), JSON
    if isinstance(body, dict):
        parts = {_text(name): _part(value) for name, value in body.items()}
        return encode_multipart(BOUNDARY, parts), MULTIPART_CONTENT
    return _bytes(body) or _text(body).encode(), media_type


def _part(value):
    content = _bytes(value)
    return _text(value) if content is None else ContentFile(content, "made-up.csv")


def _bytes(value):
    """schemathesis wraps the content of a file."""
    return value if isinstance(value, bytes) else getattr(value, "data", None)


def _text(value):
    return str(value).encode(errors="ignore").decode()
