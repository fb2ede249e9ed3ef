"""Inputs and results of the methods that records, annexes and invoices are recomputed with.

The inputs are those that the methods are given by the tests in `TESTS`.
"""

import functools
import inspect
import json
import pkgutil
import typing
from collections import abc
from decimal import Decimal
from unittest import mock

import pytest
from pydantic import TypeAdapter

from billing.rules import matching
from tests.releases.differences import differences

METHODS = {
    "billing.rules.matching": "less_credits verdict",
    "billing.rules.spend": "price_of",
    "decisions.rules.award": "cost_of exclusions faults pooled to_justify",
    "decisions.rules.earlier_contracts": "closed pooled running_awards",
    "decisions.rules.further_orders": "accepted_hours costed delivered_yield extended",
    "decisions.rules.schedule": "end_date",
    "pilots.rules.appeals": "estimate_regained_s last_day",
    "pilots.rules.lot_terms": "judge",
    "pilots.rules.lots": "account cleared forecast",
    "pilots.rules.metrics": "evaluate",
    "procurement.rules.comparison": "contradicted_by judged term",
    "procurement.rules.cost": "all_in payable rank",
    "procurement.rules.gates": "verdict",
    "procurement.rules.limits": "meets",
    "procurement.rules.rate_card": "assumptions quote",
    "scorecards.rules.marks": "agreement needs_reason",
    "scorecards.rules.sensitivity": "smallest_flip",
    "scorecards.rules.totals": "contributions knock_outs ranks",
    "tests.releases.methods": "matched",
}
TESTS = [
    "tests/pilots/rules",
    "tests/procurement/rules",
    "tests/scorecards/rules",
    "tests/decisions/test_verifying.py::test_each_result_is_recomputed_from_the_inputs",
    "tests/billing/test_matching.py",
    "tests/billing/test_spend.py::test_the_same_figures_show_on_the_purchase_the_portfolio_and_the_track_record",
    "tests/decisions/test_buying_again.py::test_a_further_order_needs_an_accepted_lot_and_lists_the_poor_ones",
    "tests/decisions/test_contracts.py::test_an_ended_contract_stays_ended_until_a_record_says_that_it_restarts",
    "tests/pilots/test_appeals.py::test_a_sampled_rejection_gives_back_the_same_hours_before_and_after_acceptance",
    "tests/pilots/test_lot_accounts.py",
    "tests/pilots/test_lots.py::test_a_lot_meets_its_terms_only_once_each_is_judged",
]
#: Of each method's distinct cases, in characters.
MOST = 150_000


def matched(
    lots: dict[int, matching.Lot],
    agreed: matching.Agreed,
    deposits: Decimal,
    lines: list[tuple[matching.Billed, str, str]],
) -> tuple[list[tuple[str, Decimal | None, Decimal]], list[tuple[int | None, str, Decimal]]]:
    """A ledger as a function, without its words: each line's match, and what is left to bill."""
    ledger = matching.Ledger(lots, agreed, deposits)
    found = [ledger.enter(*line) for line in lines]
    return (
        [(each.status, each.expected, each.extra) for each in found],
        [(each.lot, each.kind, each.amount) for each in ledger.unbilled()],
    )


class _WatchedLedger(matching.Ledger):
    lines = ()

    def enter(self, *line):
        self.lines = [*self.lines, line]
        matched(self.lots, self.agreed, self.deposits, self.lines)
        return super().enter(*line)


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
    mock.patch("billing.selectors.accounts.Ledger", _WatchedLedger).start()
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
