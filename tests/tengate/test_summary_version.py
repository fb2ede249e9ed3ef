"""Stored summaries outlive an upgrade, so a change to what they hold has to be declared."""

import ast
import inspect
import json
import re
import sys

from core import canonical
from core.models import User
from decisions.selectors import vendor_history
from pilots.selectors import review_progress
from procurement.models import Purchase
from tengate.dashboard import overview, summaries
from tengate.models import Dealing, Spend, Summary, Undeclared, Waiting
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build, vendors
from tests.scorecards import build as scoring

#: By `summaries.VERSION`, digests of the words and of the examples. Add a line; never edit one.
KNOWN = {
    2: ("9c79c2d440fd", "35370f753cec"),
    3: ("79aceb4a594a", "35370f753cec"),
    5: ("b3edac5a03d6", "24769144ba38"),
    6: ("d6f69eb39247", "cba4e8e6d41d"),
    7: ("451f78eb1cdc", "8b96feef6658"),
}
RAISE_IT = "What a summary holds has changed. Raise summaries.VERSION, and add to KNOWN: {}"


def words():
    """Every text in the modules that word a summary, which no set of examples would all reach."""
    names = tuple(
        module.__name__ for module in (*overview.REPORTERS, review_progress, vendor_history)
    )
    found = set()
    for module in (module for name, module in list(sys.modules.items()) if name.startswith(names)):
        nodes = list(ast.walk(ast.parse(inspect.getsource(module))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = [n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
        found |= {node.value for node in constants if isinstance(node.value, str)}
    return sorted(text for text in found if " " in text or text.istitle())


def examples(cast):
    build.started(cast)
    build.published(cast)
    vendors.issued(cast, build.locked(cast), "Arcline Robotics")
    blind = scoring.locked(cast)
    scoring.start_round(cast, blind, [build.offer(cast, blind)])
    build.offer(cast, blind, "Corvid Data")
    scoring.example(cast)
    offer = pilots.offer(cast)
    pilots.passed(cast, offer)
    pilots.contract(offer)
    pilots.lot(cast, offer)
    decisions.proposed(cast, *decisions.informal(cast))
    summaries.renew(Purchase.objects.all())
    rows = [
        Summary.objects.values("is_open", "has_steps", "stages"),
        Waiting.objects.values("person__name", "stage", "text", "url", "topic"),
        Undeclared.objects.order_by("pk").values("person__name"),
        Dealing.objects.values(),
        Spend.objects.values("content"),
    ]
    # Ids and dates differ from run to run.
    ids = (
        r'"(\w*id|purchase|offer|delivery)": \d+|"holders": \[.*?\]|/\d+'
        r"|\d+ \w{3} \d{4}, \d\d:\d\d"
    )
    return re.sub(ids, "", json.dumps([list(each) for each in rows], sort_keys=True))


def test_the_version_rises_with_what_a_summary_holds(cast):
    now = tuple(canonical.digest(each)[:12] for each in (words(), examples(cast)))

    assert KNOWN.get(summaries.VERSION) == now, RAISE_IT.format(now)


def test_every_person_whom_a_summary_loads_is_listed():
    paths = set()
    for lookup in (*overview.LOOKUPS, *vendor_history.PREFETCH):
        model, path = Purchase, []
        for name in lookup.split("__"):
            model, path = model._meta.get_field(name).related_model, [*path, name]
            joined = model._default_manager.all().query.select_related or ()
            people = [it for it in joined if model._meta.get_field(it).related_model is User]
            paths |= {"__".join([*path, it]) for it in people}
            if model is User:
                paths.add("__".join(path))

    assert paths == set(summaries.PEOPLE)
