"""What a buyer should have in writing before signing, filled from an offer's answers."""

from core.documents import Document
from procurement.rules.questions import Answers, Bank
from procurement.rules.rate_card import CAPTURE_RATES, PASSES

#: An item is answered once each of its groups has an answer to any one of its parts.
_ITEMS: dict[str, list[tuple[str, ...]]] = {
    "Measured rejection, and who recollects": [("rejection_rate",), ("recollection_payer",)],
    "Itemised rates": [tuple(CAPTURE_RATES.values()), ("qa_rate", *PASSES, "storage_share")],
    "Rig utilisation": [("rig_utilisation",)],
    "Format, residency and egress": [("delivery_format",), ("residency",), ("egress_payer",)],
    "Operator tenure and hours": [("operator_tenure",), ("operator_hours",)],
    "A paid pilot": [("pilot_offered",)],
}


class ChecklistItem(Document):
    title: str
    answered: bool
    #: What the vendor said and left out, in words.
    lines: list[str]


class Checklist(Document):
    items: list[ChecklistItem]

    @property
    def unanswered(self) -> list[ChecklistItem]:
        return [item for item in self.items if not item.answered]

    @property
    def warns(self) -> bool:
        return len(self.unanswered) > 1


def fill(bank: Bank, answers: Answers) -> Checklist:
    parts = {part.key: part for part in bank.parts}
    items = []
    for title, groups in _ITEMS.items():
        lines, answered = [], True
        for group in groups:
            asked = [parts[key] for key in group if key in parts]
            stated = [part for part in asked if part.key in answers.values]
            answered = answered and bool(stated)
            lines += [f"{p.label}: {answers.shown(p) or 'not stated'}" for p in stated or asked[:1]]
        items.append(ChecklistItem(title=title, answered=answered, lines=lines or ["Not asked"]))
    return Checklist(items=items)
