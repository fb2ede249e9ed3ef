"""An offer's red flags and its pre-signature checklist, laid out for reading."""

from dataclasses import dataclass

from procurement.models import FlagDecision, Offer
from procurement.rules import checklist as checklists
from procurement.rules import flags as rules
from procurement.rules import outsourced_qa
from procurement.rules.flags import Flag, FlagState, RaisedFlag
from procurement.rules.questions import Answers
from procurement.selectors import defaults

PREFETCH = ("flag_decisions__decided_by",)


@dataclass(frozen=True)
class FlagLine:
    flag: Flag
    state: FlagState
    #: The answers in force that suggest it.
    grounds: str
    decision: FlagDecision | None

    @property
    def tone(self) -> str:
        if self.state == FlagState.CONFIRMED:
            return "bad" if self.flag.ends else "warn"
        return "warn" if self.state == FlagState.SUGGESTED else "off"

    @property
    def answers_changed(self) -> bool:
        return self.decision is not None and self.decision.grounds != self.grounds

    @property
    def document(self) -> RaisedFlag:
        decision = self.decision if self.state != FlagState.SUGGESTED else None
        return RaisedFlag(
            flag=self.flag,
            state=self.state,
            grounds=self.grounds,
            reason=decision.reason if decision else "",
            decided_by=str(decision.decided_by) if decision else "",
            decided_at=decision.decided_at if decision else None,
        )


def flag_lines(offer: Offer) -> list[FlagLine]:
    """Every flag that the offer could have, those that end an evaluation first."""
    bank, spec = offer.purchase.bank, offer.purchase.spec
    suggested = {}
    if offer.answers and spec:
        suggested = rules.suggested(bank, offer.answers, needs_actions=spec.document.needs_actions)
    decisions = {item.flag: item for item in offer.flag_decisions.all()}
    lines = []
    for flag in rules.catalogue(defaults.flags(), bank):
        grounds, decision = suggested.get(flag.key, ""), decisions.get(flag.key)
        decided = (decision.confirmed, decision.grounds) if decision else (None, "")
        lines.append(FlagLine(flag, rules.state(grounds, *decided), grounds, decision))
    return lines


def raised(offer: Offer) -> list[FlagLine]:
    """Those that are suggested, confirmed or dismissed."""
    return [line for line in flag_lines(offer) if line.state != FlagState.NOT_RAISED]


def checklist(offer: Offer) -> checklists.Checklist:
    purchase = offer.purchase
    return checklists.fill(purchase.bank, offer.answers or Answers(currency=purchase.currency))


def qa_verdict(offer: Offer) -> outsourced_qa.QaVerdict | None:
    return outsourced_qa.verdict(offer.purchase.bank, offer.answers) if offer.answers else None
