"""A vendor's letter. It is built from a list of what may be told, so nothing else can enter."""

from collections.abc import Collection
from typing import Literal

from core.documents import Document, Number
from decisions.rules.basis import Basis, RecordedOffer
from decisions.rules.snapshot import DecisionContent, Order
from pilots.rules.evidence import Trials
from pilots.rules.metrics import PilotResult
from pilots.rules.trials import arms
from procurement.rules.rival_names import Mention, mentions

Outcome = Literal["awarded", "not_awarded", "no_award"]


class DebriefLine(Document):
    criterion: str
    #: None where the lead keeps the marks back.
    mark: int | None
    comment: str


class DebriefLetter(Document):
    format: Literal["tengate-debrief/1"] = "tengate-debrief/1"
    vendor: str
    purchase: str
    outcome: Outcome
    message: str
    #: The title and result of each gate that was judged. The notes are the team's own.
    gates: list[tuple[str, str]]
    lines: list[DebriefLine]
    total: Number | None
    pilot: PilotResult | None
    #: The successes behind the pilot's policy delta.
    trials: Trials | None = None

    @property
    def failed_outside_metrics(self) -> bool:
        """Whether the pilot failed although none of the metrics in the letter did."""
        if self.pilot is None or self.pilot.verdict != "fail":
            return False
        return all(metric.verdict != "fail" for metric in self.pilot.metrics)


def letter(
    content: DecisionContent, offer: RecordedOffer, *, message: str = "", with_marks: bool = True
) -> DebriefLetter:
    basis = content.basis
    score, pilot = basis.score(offer), basis.pilot(offer)
    titles = {gate.number: f"{gate.number}. {gate.title}" for gate in basis.gates}
    lines = [
        DebriefLine(
            criterion=line.name,
            mark=line.agreed if with_marks else None,
            comment="" if rival_in(line.comment, basis, offer) else line.comment,
        )
        for line in (score.lines if score else [])
    ]
    return DebriefLetter(
        vendor=offer.vendor,
        purchase=basis.title,
        outcome=outcome(content.order, offer.id),
        message=message,
        gates=[
            (titles[item.gate], item.result.label.removesuffix(" with note"))
            for item in offer.judgements
        ],
        lines=[line for line in lines if with_marks or line.comment],
        total=score.total if score and with_marks else None,
        pilot=pilot.result.model_copy(update={"reasons": ()}) if pilot else None,
        trials=arms(pilot.inputs.trials) if pilot and pilot.inputs.trials else None,
    )


def outcome(order: Order, offer: int) -> Outcome:
    awarded = [each.offer for each in order.awards]
    return "awarded" if offer in awarded else "not_awarded" if awarded else "no_award"


def held_back(basis: Basis, offer: RecordedOffer) -> list[str]:
    """The criteria whose comment is left out because it names a rival."""
    score = basis.score(offer)
    return [
        name for name, text in (score.comments if score else []) if rival_in(text, basis, offer)
    ]


def rival_in(text: str, basis: Basis, offer: RecordedOffer) -> str | None:
    """A rival that the text names in full, or by a distinctive first word, in any case."""
    return next((each.rival for each in rivals_in(text, basis, offer)), None)


def rivals_in(text: str, basis: Basis, offer: RecordedOffer) -> list[Mention]:
    rivals = [each.vendor for each in basis.offers if each.id != offer.id]
    return list(mentions(text, offer.vendor, rivals + [name for name, _ in basis.absent]))


def doubtful_words(text: str, basis: Basis, offer: RecordedOffer) -> dict[str, str]:
    """By each word, in lower case, that may be an ordinary one: the rival that it may name."""
    return {word.lower(): rival for rival, word in rivals_in(text, basis, offer) if word}


def refusal(message: str, basis: Basis, offer: RecordedOffer, ordinary: Collection[str]) -> str:
    """Blank if it can be sent. The lead can call a single word `ordinary`, but no longer name."""
    for rival, word in rivals_in(message, basis, offer):
        if not word:
            return f"This names {rival}. A letter may not speak of a rival."
    allowed = {word.lower() for word in ordinary}
    doubts = [
        f"“{word}” may name {rival}."
        for word, rival in doubtful_words(message, basis, offer).items()
        if word not in allowed
    ]
    advice = "A letter may not speak of a rival. Reword it, or confirm that it is an ordinary word."
    return " ".join([*doubts, advice]) if doubts else ""
