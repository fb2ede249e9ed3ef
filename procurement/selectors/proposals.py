"""What an attached file suggests, and what a vendor has been asked to add."""

from dataclasses import dataclass
from functools import cache

import yaml

from core.errors import DomainError
from procurement.models import Offer
from procurement.models.proposals import AnswerRequest, ProposalFile
from procurement.rules import unanswered
from procurement.rules.proposals import passages, price_sheet, suggestions
from procurement.rules.proposals.suggestions import Reading, Suggestion
from procurement.rules.proposals.vocabulary import Vocabulary
from procurement.rules.questions import Answers, Kind, Part
from procurement.rules.quote import Tier
from procurement.selectors import defaults


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary.from_data(
        yaml.safe_load((defaults.DATA / "proposal_words.yaml").read_bytes())
    )


def prices(proposal: ProposalFile) -> price_sheet.Prices | None:
    """None without a mapping, or if the questions have changed under it."""
    if not (mapping := proposal.mapping):
        return None
    bank = proposal.offer.purchase.bank
    try:
        return price_sheet.read(proposal.contents.blocks, mapping, bank, vocabulary())
    except DomainError:
        return None


def reading(proposal: ProposalFile) -> Reading:
    """A table that a person has mapped is read that way alone, and its prices come first."""
    blocks, bank = proposal.contents.blocks, proposal.offer.purchase.bank
    found = suggestions.suggest(blocks, bank, vocabulary())
    mapping, mapped = proposal.mapping, prices(proposal)
    if not (mapping and mapped):
        return found
    table, currency = mapping.table, mapped.reading.currency or found.currency
    settled = {item.key for item in mapped.reading.suggestions} | set(mapped.reading.conflicts)
    money = {part.key for part in price_sheet.price_parts(bank)}
    kept = [
        item
        for item in found.suggestions
        if item.key not in settled
        and not (item.key in money and blocks[item.block].table == table)
        and not (item.key in money and found.currency not in ("", currency))
    ]
    ordered = suggestions.settle([*kept, *mapped.reading.suggestions], bank, currency).suggestions
    conflicts = {key: items for key, items in found.conflicts.items() if key not in settled}
    return Reading(ordered, currency, conflicts | mapped.reading.conflicts)


def worded_answers(proposal: ProposalFile) -> list[Suggestion]:
    return passages.find(proposal.contents.blocks, proposal.offer.purchase.bank, vocabulary())


def tiers(offer: Offer) -> list[Tier]:
    """Those of the latest mapped price table."""
    latest = offer.proposal_files.filter(price_columns__isnull=False).last()
    mapped = prices(latest) if latest else None
    return mapped.tiers if mapped else []


@dataclass(frozen=True)
class Line:
    """A suggestion, laid out for a page."""

    question: str
    part: Part
    suggestion: Suggestion
    shown: str
    #: The id of its place in the file as the page shows it.
    anchor: str

    @property
    def values(self) -> list[str]:
        value = self.suggestion.value
        return [value] if isinstance(value, str) else value

    @property
    def is_money(self) -> bool:
        return self.part.kind == Kind.MONEY


def lines(proposal: ProposalFile, items: list[Suggestion], currency: str) -> list[Line]:
    purchase, found = proposal.offer.purchase, []
    asked = {part.key: (q.title, part) for q in purchase.bank.questions for part in q.parts}
    for item in items:
        title, part = asked[item.key]
        answers = Answers(currency=currency or purchase.currency, values={item.key: item.value})
        shown = answers.shown(part)
        page = proposal.contents.blocks[item.block].page
        anchor = f"page-{page}" if page else f"block-{item.block}"
        shown = shown if currency else shown.removeprefix(purchase.currency).strip()
        found.append(Line(title, part, item, shown, anchor))
    return found


def gaps(offer: Offer) -> unanswered.Gaps:
    answers = offer.answers if offer.is_received else None
    return unanswered.gaps(offer.purchase.bank, answers) if answers else []


def open_request(offer: Offer) -> AnswerRequest | None:
    return offer.answer_requests.filter(answered_at=None).first()


def requested(offer: Offer) -> unanswered.Gaps:
    """What the vendor was asked for and is still blank. They may fill in this, and nothing else."""
    if not (offer.is_received and offer.answers and offer.purchase.is_open):
        return []
    asked = open_request(offer)
    return unanswered.gaps(offer.purchase.bank, offer.answers, asked.keys) if asked else []
