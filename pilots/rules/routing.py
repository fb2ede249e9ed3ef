"""Which episodes are reviewed for cause, and by how many people."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from pilots.rules.review_plan import ReviewPlan
from pilots.rules.tables import folded

#: The pools of a draw. The routed are all reviewed; the other two are sampled.
ROUTED, ORDINARY, STATIC = "routed", "ordinary", "static"
CAUSES = {
    "dangerous": "Dangerous or failed",
    "contact": "Contact work",
    "unsure": "Low confidence",
    "rare": "Rare class",
    "unlabelled": "No pre-label",
    "warning": "A check warned",
}


class PreLabel(NamedTuple):
    name: str
    confidence: Decimal | None
    #: "dangerous", "contact", "ordinary" or "static".
    tier: str


class Route(NamedTuple):
    pool: str
    #: A key of `CAUSES`, in the routed pool.
    cause: str
    passes: int


class Router:
    def __init__(self, plan: ReviewPlan, pre_labels: Iterable[PreLabel]) -> None:
        self.plan = plan
        self.rules = {folded(rule.name): rule for rule in plan.classes}
        self.counts = Counter(folded(each.name) for each in pre_labels)
        self.rare_below = self.counts.total() * plan.rare_below

    def route(self, pre_label: PreLabel | None, *, label: str = "", warned: bool = False) -> Route:
        """Without a pre-label, an episode's class is the vendor's `label`."""
        rule = (
            self.rules.get(folded(pre_label.name if pre_label else label)) if self.rules else None
        )
        passes = rule.passes if rule and rule.passes else self.plan.passes
        cause = self._cause(pre_label) if self.plan.routing else ""
        if cause or (warned and self.plan.route_warnings):
            least = 2 if cause == "dangerous" else 1
            return Route(ROUTED, cause or "warning", max(passes, least))
        is_static = self.plan.routing and pre_label and pre_label.tier == STATIC
        return Route(STATIC if is_static else ORDINARY, "", passes)

    def _cause(self, pre_label: PreLabel | None) -> str:
        if pre_label is None:
            return "unlabelled"
        if pre_label.tier in ("dangerous", "contact"):
            return pre_label.tier
        name = folded(pre_label.name)
        own = self.rules[name].confidence if name in self.rules else None
        if (pre_label.confidence or 0) < (self.plan.confidence if own is None else own):
            return "unsure"
        return "rare" if self.counts[name] < self.rare_below else ""
