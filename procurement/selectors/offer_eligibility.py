"""Whether an offer may be scored, piloted and awarded, and why not.

Everything reads through `.all()`, so that `PREFETCH` spares the queries of a list.
"""

from dataclasses import dataclass
from datetime import datetime

from procurement.models import Offer, Purchase, Stage
from procurement.rules import gates
from procurement.rules.flags import FlagState
from procurement.rules.spec import Level
from procurement.selectors import red_flags, stale_results

PURCHASE_PREFETCH = ("spec_versions", "criteria_versions", "amendments")
OFFER_PREFETCH = ("judgements", "revisions", "flag_decisions")
PREFETCH = (*PURCHASE_PREFETCH, *(f"offers__{name}" for name in OFFER_PREFETCH))


@dataclass(frozen=True)
class Eligibility:
    #: Reasons why the offer is out, whatever its price or score.
    excluded: list[str]
    #: Causes that allow scoring and a pilot, but no award.
    held: list[str]
    #: Judgements made before an amendment or a revision that affects them. They block signing.
    stale: list[str]
    #: Whether a required gate is among them, which is then no longer known to be passed.
    rests_on_stale: bool = False

    @property
    def outcome(self) -> gates.Outcome:
        """The offer's one verdict."""
        if self.excluded:
            return gates.Outcome.DO_NOT_PROCEED
        return gates.Outcome.HOLD if self.held or self.rests_on_stale else gates.Outcome.PROCEED

    @property
    def causes(self) -> list[str]:
        return self.excluded or [*self.held, *self.stale]


def received(purchase: Purchase) -> list[Offer]:
    return [offer for offer in purchase.offers.all() if offer.is_received]


def eligibility(offer: Offer) -> Eligibility:
    excluded, held, stale = [], [], []
    if not offer.is_received:
        excluded.append(f"The offer is {offer.get_state_display().lower()}")
    if verdict := gate_verdict(offer):
        if verdict.failed:
            excluded.append(f"Failed required {gates.in_words(verdict.failed)}")
        elif verdict.held:
            held.append(f"On hold for {gates.in_words(verdict.held)}")
    for line in red_flags.flag_lines(offer):
        if line.flag.ends and line.state == FlagState.CONFIRMED:
            excluded.append(f"Has the red flag “{line.flag.title}”")
        # Otherwise a flag that ends an evaluation could be passed by never deciding it.
        elif line.flag.ends and line.state == FlagState.SUGGESTED and verdict:
            held.append(f"On hold until the red flag “{line.flag.title}” is decided")
    if causes := stale_results.causes(offer):
        amended = set(causes.values()) == {stale_results.AMENDED}
        change = "of an amendment" if amended else "an answer has changed"
        stale.append(f"Reconfirm {gates.in_words(list(causes))}, because {change}")
    if keys := stale_questions(offer):
        titles = [item.title for item in offer.purchase.bank.questions if item.key in keys]
        stale.append(f"The spec changed after the answers on: {', '.join(titles)}")
    criteria = offer.purchase.criteria
    levels = [criteria.gate_levels[gate] for gate in stale_gates(offer)] if criteria else []
    return Eligibility(excluded, held, stale, Level.REQUIRED in levels)


def offer_verdict(offer: Offer) -> gates.Verdict | None:
    """The gates' verdict, with the outcome that red flags and stale results leave. Show this."""
    found = gate_verdict(offer)
    return found and found.model_copy(update={"outcome": eligibility(offer).outcome})


def gate_verdict(offer: Offer) -> gates.Verdict | None:
    """Of the results alone. None where gates are skipped, or their levels are not locked yet."""
    purchase = offer.purchase
    spec, criteria = purchase.spec, purchase.criteria
    if not (purchase.has_stage(Stage.GATES) and spec and criteria):
        return None
    results = {item.gate: gates.Result(item.result) for item in offer.judgements.all()}
    return gates.verdict(results, criteria.gate_levels, needs_actions=spec.document.needs_actions)


def stale_gates(offer: Offer) -> list[int]:
    return list(stale_results.causes(offer))


def stale_questions(offer: Offer) -> set[str]:
    """Answers that a new revision has to reconfirm."""
    if not offer.current:
        return set()
    since = offer.current.entered_at
    later = [each for each in offer.purchase.amendments.all() if each.made_at > since]
    return {key for each in later for key in each.questions}


def reopened_criteria(offer: Offer, *, since: datetime) -> set[str]:
    """Criteria whose marks a later amendment, or a negotiated revision, puts in doubt."""
    later = [each for each in offer.purchase.amendments.all() if each.made_at > since]
    revised = stale_results.revised_questions(offer, since=since)
    return {key for each in later for key in each.criteria} | {
        key for question in revised for key in question.criteria
    }
