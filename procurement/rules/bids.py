"""Everything that a vendor submits at once: what a receipt lists, and a seal commits to."""

from typing import Literal

from core.documents import Document
from procurement.rules.questions import Answers, Bank, Question


class Enclosure(Document):
    name: str
    size: int
    sha256: str
    #: The gate that it is evidence for, or else the key of the question that it answers.
    gate: int | None = None
    question: str = ""


class Bid(Document):
    format: Literal["tengate-bid/1"] = "tengate-bid/1"
    spec_version: int
    answers: Answers
    files: list[Enclosure] = []

    def unanswered(self, bank: Bank) -> list[Question]:
        filed = {file.question for file in self.files}
        return [item for item in self.answers.unanswered(bank) if item.key not in filed]
