"""Whether the QA that a vendor sells can be verified: only with six things in writing."""

from decimal import Decimal

from core.documents import Document
from procurement.rules import rate_card
from procurement.rules.questions import YES, Answers, Bank, Kind

LEAST_ACCURACY = Decimal(95)
#: Each is in writing once any one of its parts is answered.
_ITEMS = {
    "The catalogue of checks": ("qa_catalogue",),
    "Thresholds": ("qa_sync_limit", "qa_dropped_limit", "qa_other_limits"),
    "The review rate": ("qa_review_share",),
    "The audited accuracy of success labels": ("qa_success_accuracy",),
    "The yield": ("qa_yield",),
    "The right to re-audit": ("qa_reaudit",),
}


class QaVerdict(Document):
    is_verifiable: bool
    #: What stands in the way, as sentences.
    gaps: list[str]


def verdict(bank: Bank, answers: Answers) -> QaVerdict | None:
    """None where the purchase asks nothing about outsourced QA."""
    asked = {part.key for part in bank.parts}
    if not any(asked.intersection(keys) for keys in _ITEMS.values()):
        return None
    shares = rate_card.stated(bank, answers, Kind.PERCENTAGE)
    gaps = [
        f"{title}: not {'stated' if asked.intersection(keys) else 'asked'}."
        for title, keys in _ITEMS.items()
        if not answers.values.keys() & keys
    ]
    if "qa_success_accuracy" in answers.values:
        accuracy = shares.get("qa_success_accuracy")
        if accuracy is None:
            gaps.append("The audited accuracy is not given as a percentage.")
        elif accuracy < LEAST_ACCURACY:
            gaps.append(f"The audited accuracy is {accuracy}%, under {LEAST_ACCURACY}%.")
    if answers.values.get("qa_reaudit", YES) != YES:
        gaps.append("The right to re-audit is not granted.")
    return QaVerdict(is_verifiable=not gaps, gaps=gaps)
