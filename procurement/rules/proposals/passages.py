"""For a question that is answered in words, the vendor's own sentences on its subject."""

import re
from collections.abc import Sequence
from itertools import islice

from procurement.rules.proposals.statements import Statement, statements
from procurement.rules.proposals.suggestions import MAX_STATEMENTS, Suggestion, settle
from procurement.rules.proposals.vocabulary import Vocabulary
from procurement.rules.questions import Bank, Kind
from sheets.documents import Block

#: With more, the file discusses the subject, and a person has to sum it up.
MAX_SENTENCES = 2
#: By the key of a default question's field, the patterns that a sentence on it has all of.
SUBJECTS = {
    "rejection_programme": [
        r"(comparable|similar|closest|previous|last|reference) (program|project|job)|track record"
    ],
    "label_method": [r"audit|label", r"\bdrawn?\b|\bdrew\b|re-?label|third.party|independent"],
    "sync_method": [
        r"sync|offset|misalign",
        r"method|\btest\b|\busing\b|measured (with|by)|\bled\b|\bptp\b|clapper|trigger",
    ],
    "robot": [r"\barms?\b|^robot\b|headset|humanoid", r"joint|end.effector|cartesian|^robot\b"],
    "residency": [r"residency|\b(stored|hosted|kept|held|resides?|stays?) (only )?in\b"],
    "licence_chain": [r"licen[cs]e chain|chain of title|\b(assign|transfer)\w* .{0,30}\brights\b"],
    "reuse_terms": [r"\bexclusiv(e\b(?! of)|ity)"],
}
_FIGURE_ALONE = re.compile(r"[\d.,]+ ?\S*")


def find(blocks: Sequence[Block], bank: Bank, words: Vocabulary) -> list[Suggestion]:
    """Nothing is reworded or concluded: each value is what the file says."""
    said = list(islice(statements(blocks, words), MAX_STATEMENTS))
    found = []
    for part in bank.parts:
        if part.kind != Kind.TEXT or part.key not in SUBJECTS:
            continue
        on_subject = {
            each.quote: each
            for each in said
            if all(re.search(cue, each.quote, re.IGNORECASE) for cue in SUBJECTS[part.key])
            and not _FIGURE_ALONE.fullmatch(_answer(each, blocks))
        }
        if 1 <= len(matches := list(on_subject.values())) <= MAX_SENTENCES:
            value = " ".join(_answer(each, blocks) for each in matches)
            found.append(Suggestion(part.key, value, " … ".join(on_subject), matches[0].block))
    return settle(found, bank, "").suggestions


def _answer(statement: Statement, blocks: Sequence[Block]) -> str:
    """A table's row of two cells is a label and its answer."""
    cells = [cell for cell in blocks[statement.block].cells if cell]
    return cells[1] if len(cells) == 2 else statement.quote
