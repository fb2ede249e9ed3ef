"""No request makes the API fail, or answer otherwise than its schema says.

Requests go through Django's test client to the demo's purchases, and each is undone.
TENGATE_FUZZ_EXAMPLES sets how many schemathesis makes of each kind, for each operation.
"""

import os
from itertools import cycle

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from schemathesis import GenerationMode
from schemathesis.core import NOT_SET

from tengate.api.schema import TAGS, document
from tests.access.conftest import world  # noqa: F401
from tests.access.test_routes import ROUTES, quick_pdfs  # noqa: F401
from tests.trials.api import api_edges
from tests.trials.api.api_probe import Probe, grounded, targets

pytestmark = pytest.mark.django_db

EXAMPLES = int(os.environ.get("TENGATE_FUZZ_EXAMPLES", 8))
OUTWARD = ("DELIVERY_ROOTS", "DELIVERY_S3_PREFIXES", "MAIL_IS_SET_UP", "TIMESTAMP_URL")


@pytest.fixture
def probe(world, settings):  # noqa: F811
    assert not [name for name in OUTWARD if getattr(settings, name)], "It may contact nothing."
    probe = Probe(world)
    yield probe
    assert probe.statuses[200] or probe.statuses[201]


@pytest.fixture(scope="module")
def schema():
    return schemathesis.openapi.from_dict(document())


def cases(operation, mode):
    made = []

    @hypothesis_settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(generation_mode=mode))
    def gather(case):
        made.append(case)

    gather()
    return made


@pytest.mark.parametrize("tag", TAGS, ids=lambda tag: tag.replace(" ", "_"))
def test_schemathesis_finds_no_server_error(probe, schema, tag):
    for target in (each for each in targets(probe.world) if each.described["tags"] == [tag]):
        home, role = target.scenes[0], target.roles[0]
        scenes, others = cycle(target.scenes), cycle(target.roles[1:])
        for name in ROUTES[target.route]:
            for number in (0, 2**31, 2**63):
                probe.send(target, role, target.path(home, **{name: number}))
        if not target.described.get("requestBody") and not any(
            each["in"] == "query" for each in target.described.get("parameters", ())
        ):
            for scene in target.scenes:
                probe.send(target, role, target.path(scene))
            continue
        for mode in GenerationMode:
            for case in cases(schema[target.template][target.method], mode):
                body, scene = None if case.body is NOT_SET else case.body, next(scenes)
                probe.send(target, role, target.path(home), body, case.query)
                if mode is GenerationMode.POSITIVE:
                    path = target.path(scene)
                    real = body and grounded(body, probe.world, scene, probe.read(path, role))
                    probe.send(target, role, path, real, case.query)
                    probe.send(target, next(others), path, real, case.query)

    faults = probe.report()
    assert not faults, faults


@pytest.mark.parametrize("scene", ["-", "spec", "library", "offers", "gates", "pilot", "decision"])
def test_no_value_at_an_edge_fails_its_request_or_what_reads_it_later(probe, scene):
    seeds, everything = api_edges.seeds(probe), targets(probe.world)
    for target in (each for each in everything if each.method not in ("GET", "DELETE")):
        home, body, readers = seeds.get(target.route, (None, None, None))
        if home == scene:
            path = target.path(scene)
            then = [e.path(scene) for e in everything if e.route in readers and e.method == "GET"]
            taken = probe.send(target, "lead", path, body, then=then)
            assert taken.status_code < 300, (str(target), taken.content)
            for change, variant in api_edges.variants(body):
                probe.about = change
                probe.send(target, "lead", path, variant, then=then)

    faults = probe.report()
    assert not faults, faults
