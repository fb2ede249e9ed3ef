"""The level that an offer's figures suggest. It is shown to a scorer, and never stored."""

from procurement.models import Offer
from procurement.rules import limits
from procurement.selectors import defaults
from scorecards.rules.rubric import Criterion
from scorecards.rules.suggestions import RULES, Claims, SuggestedLevel
from scorecards.selectors import presets

#: The rules read the wording of the levels up to this one.
HIGHEST = 3


def suggested_level(offer: Offer, criterion: Criterion) -> SuggestedLevel | None:
    """None where the team has reworded the levels, since the rule may no longer hold."""
    standard = presets.rubrics()[presets.DEFAULT].criterion(criterion.key)
    answers, spec = offer.answers, offer.purchase.spec
    if not (standard and answers and spec and criterion.key in RULES):
        return None
    if criterion.levels[: HIGHEST + 1] != standard.levels[: HIGHEST + 1]:
        return None
    known = defaults.standard_parts()
    parts = [p for p in offer.purchase.bank.parts if p.key in known and p.kind == known[p.key].kind]
    checked = {
        part.key: (str(wanted.limit), limits.meets(wanted, answers.claim(part), part.claim_unit))
        for part in parts
        if (wanted := spec.document.requirement(part.requirement))
    }
    shown = {part.key: answers.shown(part) for part in parts}
    values = {key: value for key, value in answers.values.items() if key in shown}
    return RULES[criterion.key](
        Claims(answers.model_copy(update={"values": values}), shown, checked)
    )
