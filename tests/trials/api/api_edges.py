"""Bodies that the API takes, and the same with one value pushed to an edge.

A made-up spec or plan is almost never valid, so schemathesis alone stops short of the rules.
"""

import copy
import re
from datetime import timedelta

from django.utils import timezone

from tests.procurement.build import ANSWERS

WHOLE = (0, -1, 2**31, 2**53 - 1, str(2**63))
DECIMAL = ("0", "-1", "1e-40", "9" * 12, "9" * 40)
TEXT = ("", "x" * 19_999, "\u2028%s{}\\'\n=\U0001f916")
TIME = ("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "9999-12-30T00:00:00Z")
DATE = ("0001-01-01", "9999-12-31")


def seeds(probe):
    """By route: the scene, a body that is taken there, and the routes that read what it changes."""
    world = probe.world

    def read(path, scene):
        return probe.read(f"/api/v1/{path.format(**world.scenes[scene])}")

    costs = ("api:offer_cost", "api:comparison", "api:offer_standing", "api:decision_readiness")
    delivery = ("api:delivery", "api:delivery_breakdown", "api:review", "api:comparison")
    draft = read("purchases/{purchase_id}/spec/draft/", "spec")
    bank = read("banks/{bank_id}/", "library")
    criteria = read("purchases/{purchase_id}/criteria/draft/", "spec")
    assumptions = read("purchases/{purchase_id}/cost-assumptions/", "gates")
    assumptions["plan"] |= {"usable_hours": "100", "rig_price": "1000"}
    adjustment = read("offers/{offer_id}/cost/", "gates")
    adjustment["adjustment"] |= {"assumed_yield": "0.8", "episode_seconds": "30"}
    planned = read("deliveries/{delivery_id}/", "pilot")
    withdrawal = "/api/v1/decisions/{decision_id}/withdrawal/".format(**world.scenes["decision"])
    probe.request("lead", "POST", withdrawal, b'{"reason": "To make room for another"}')
    ready = read("purchases/{purchase_id}/decision-readiness/", "decision")
    [offer] = [each for each in ready["offers"] if not each["blocks"]][:1]
    later = (timezone.now() + timedelta(days=200)).isoformat()
    reason = {"reason": "Why"}
    answers = {"answers": {"currency": "USD", "values": ANSWERS}, "replaces": 1}
    proposal = {"awards": [{"offer": offer["offer"], "terms": offer["proposed_terms"]}]}
    proposal |= {"rank_justification": "Why", "pilot_justification": "Why"}
    trials = [
        {"policy": policy, "success": True, "task": "Stack", "pair": "1"}
        for policy in ("baseline", "candidate")
    ]
    rig = {"price": "1", "months": 1, "days": 1, "shifts": 1, "hours": "1", "utilisation": "1"}
    return {
        "api:spec_draft": ("spec", draft, ("api:spec_draft_yaml",)),
        "api:bank": ("library", bank, ("api:bank_sheet",)),
        "api:criteria_draft": ("spec", criteria | {"best_price": "1", "worst_price": "2"}, ()),
        "api:offer_revisions": ("gates", answers | reason, costs),
        "api:cost_assumptions": ("gates", assumptions, costs),
        "api:offer_cost": ("gates", adjustment | reason, costs),
        "api:rfp_extension": ("offers", {"deadline": later} | reason, ("api:link_letter",)),
        "api:offer_deliveries": ("pilot", {"plan": planned["plan"]}, ("api:deliveries",)),
        "api:batches": ("pilot", {"name": "a.zip", "size": 1, "resume_key": "k"}, ()),
        "api:trial_results": ("pilot", {"trials": trials}, delivery),
        "api:loader_times": ("pilot", {"hours": "1", "note": "Why"}, delivery),
        "api:decisions": ("decision", proposal | reason, ("api:portfolio",)),
        "api:ranking_what_if": ("decision", {"weights": {"price": "10"}}, ()),
        "api:planning_approach": ("-", {"hours": "1", "budget": "1", "shortlist": 1}, ()),
        "api:planning_qa": ("-", {"monthly_hours": "1", "vendors": 1}, ()),
        "api:planning_rig": ("-", rig, ()),
    }


def variants(body):
    """Each kind of place is tried once: one requirement's limit stands for all of them."""
    seen = set()
    for path, value in _leaves(body, ()):
        kind = (*(step for step in path if isinstance(step, str)), _edges(value))
        if kind not in seen and path[-1] != "revision":
            seen.add(kind)
            for edge in _edges(value):
                parent = changed = copy.deepcopy(body)
                for step in path[:-1]:
                    parent = parent[step]
                parent[path[-1]] = edge
                yield f"{'.'.join(map(str, path))} = {str(edge)[:45]!r}", changed


def _leaves(value, path):
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(child, (*path, step))
    else:
        yield path, value


def _edges(value):
    if value is None or isinstance(value, bool):
        return ()
    if isinstance(value, int):
        return WHOLE
    kinds = {r"-?[\d.]+": DECIMAL, r"\d{4}-\d\d-\d\d": DATE, r"\d{4}-\d\d-\d\dT.*": TIME}
    return next((edges for form, edges in kinds.items() if re.fullmatch(form, value)), TEXT)
