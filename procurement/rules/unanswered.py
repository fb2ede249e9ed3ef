"""What an offer still lacks."""

from collections.abc import Collection

from procurement.rules import rate_card
from procurement.rules.questions import Answers, Bank, Kind, Part, Question

#: In a question that has other answers, a blank here means that nothing is charged apart.
_OPTIONAL = {*rate_card.EXTRA_PRICES, "capture_rate_simple", "capture_rate_complex"}
#: The answer that leaves each of these with nothing to say.
_MOOT = {
    "recollection_threshold": ("recollection_payer", ("The vendor for all", "The buyer")),
    "egress_price": ("egress_payer", ("The vendor",)),
    "reuse_terms": ("reuse_rights", ("None",)),
    **dict.fromkeys(("pilot_hours", "pilot_price", "pilot_lead_time"), ("pilot_offered", ("No",))),
}

Gaps = list[tuple[Question, list[Part]]]


def gaps(bank: Bank, answers: Answers, among: Collection[str] | None = None) -> Gaps:
    """The blank fields of each question that the vendor has not declined. Files are left out."""
    found, untouched = [], answers.unanswered(bank)
    for question in bank.questions:
        parts = [
            part
            for part in question.parts
            if part.kind != Kind.FILE
            and part.key not in answers.values
            and (among is None or part.key in among)
            and (question in untouched or not _is_needless(part.key, answers))
        ]
        if parts and question.key not in answers.withheld:
            found.append((question, parts))
    return found


def _is_needless(key: str, answers: Answers) -> bool:
    other, values = _MOOT.get(key, ("", ()))
    return key in _OPTIONAL or answers.values.get(other) in values


def keys(found: Gaps) -> list[str]:
    return [part.key for _, parts in found for part in parts]
