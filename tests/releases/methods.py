"""Inputs and results of the methods that a record is recomputed with.

The inputs are those that the methods are given by the tests of the rules and by the sample record.
"""

import functools
import inspect
import json
import pkgutil
import typing
from collections import abc
from unittest import mock

import pytest
from pydantic import TypeAdapter

from tests.releases.differences import differences

METHODS = {
    "decisions.rules.award": "cost_of exclusions faults pooled to_justify",
    "pilots.rules.metrics": "evaluate",
    "procurement.rules.comparison": "contradicted_by judged term",
    "procurement.rules.cost": "all_in payable rank",
    "procurement.rules.gates": "verdict",
    "procurement.rules.limits": "meets",
    "procurement.rules.rate_card": "assumptions quote",
    "scorecards.rules.marks": "agreement needs_reason",
    "scorecards.rules.sensitivity": "smallest_flip",
    "scorecards.rules.totals": "contributions knock_outs ranks",
}
TESTS = [
    "tests/pilots/rules",
    "tests/procurement/rules",
    "tests/scorecards/rules",
    "tests/decisions/test_verifying.py::test_each_result_is_recomputed_from_the_inputs",
]
#: Of each method's distinct cases, in characters.
MOST = 150_000


@functools.cache
def _adapters(method):
    """Any collection travels as a list."""
    found = {}
    for name, hint in typing.get_type_hints(method).items():
        if typing.get_origin(hint) in (abc.Iterable, abc.Collection):
            hint = list[typing.get_args(hint)]
        found[name] = TypeAdapter(hint)
    return found


def _written(method, name, value):
    return _adapters(method)[name].dump_python(value, mode="json", warnings=False)


def _result(method, inputs):
    given = {name: _adapters(method)[name].validate_python(it) for name, it in inputs.items()}
    return _written(method, "return", method(**given))


def changes(cases):
    for name, listed in cases.items():
        method = pkgutil.resolve_name(name)
        for number, case in enumerate(listed):
            now = _result(method, case["inputs"])
            yield from differences(case["result"], now, f"{name}, case {number}: result")


def record():
    names = [f"{module}:{name}" for module, listed in METHODS.items() for name in listed.split()]
    seen = {name: {} for name in names}
    for name in names:
        spy = _spy(pkgutil.resolve_name(name), seen[name])
        mock.patch(name.replace(":", "."), spy).start()
    assert pytest.main(["-q", "--assert=plain", "-p", "no:cacheprovider", *TESTS]) == 0
    mock.patch.stopall()
    return {name: _cases(pkgutil.resolve_name(name), list(seen[name])) for name in names}


def _spy(method, seen):
    @functools.wraps(method)
    def spy(*args, **kwargs):
        bound = inspect.signature(method).bind(*args, **kwargs).arguments
        given = {k: list(v) if isinstance(v, abc.Iterator) else v for k, v in bound.items()}
        result = method(**given)
        seen[json.dumps({k: _written(method, k, v) for k, v in given.items()})] = None
        return result

    return spy


def _cases(method, texts):
    """Spread evenly over those that were seen."""
    assert texts, f"No test calls {method.__name__}."
    step = sum(len(text) + 500 for text in texts) // MOST + 1
    inputs = map(json.loads, texts[::step])
    return [{"inputs": each, "result": _result(method, each)} for each in inputs]
