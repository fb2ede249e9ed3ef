"""Who may be awarded, what has to be justified, and what an award costs."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Self

from pydantic import model_validator

from core.documents import Document
from decisions.rules.basis import Basis, RecordedOffer
from procurement.rules import cost, gates, limits
from procurement.rules.comparison import FollowThrough
from procurement.rules.flags import FlagState
from procurement.rules.terms import Terms

VOLUMES = ("usable_hours", "weekly_hours")


class Award(Document):
    offer: int
    terms: Terms
    #: A contract that a lead has ended stays ended without this.
    restarts: bool = False


class Proposal(Document):
    """One award, several for a split, or none."""

    awards: list[Award] = []
    reason: str
    #: Needed where the top-ranked offer gets nothing.
    rank_justification: str = ""
    #: Needed where a vendor is awarded without a pilot that passed.
    pilot_justification: str = ""

    @model_validator(mode="after")
    def _one_award_an_offer(self) -> Self:
        if len({award.offer for award in self.awards}) < len(self.awards):
            raise ValueError("An offer can be awarded only once.")
        return self


def exclusions(offer: RecordedOffer) -> list[str]:
    """What ended the offer before any score."""
    failed = offer.verdict.failed if offer.verdict else []
    causes = [f"Failed required {gates.in_words(failed)}"] if failed else []
    return causes + [
        f"Has the red flag “{raised.flag.title}”"
        for raised in offer.flags
        if raised.flag.ends and raised.state == FlagState.CONFIRMED
    ]


def holds(offer: RecordedOffer) -> list[str]:
    held = offer.verdict.held if offer.verdict else []
    causes = [f"On hold for {gates.in_words(held)}"] if held else []
    return causes + [
        f"On hold until the red flag “{raised.flag.title}” is decided"
        for raised in offer.flags
        if raised.flag.ends and raised.state == FlagState.SUGGESTED and offer.verdict
    ]


def ended(basis: Basis, offer: RecordedOffer) -> list[str]:
    score = basis.score(offer)
    return exclusions(offer) + (score.knock_outs if score else [])


def blocks(basis: Basis, offer: RecordedOffer) -> list[str]:
    """Why this offer cannot be awarded. No justification lifts these."""
    score = basis.score(offer)
    unranked = "scoring" not in basis.skipped and not (score and score.rank)
    return ended(basis, offer) or holds(offer) + (["Has no agreed score"] if unranked else [])


def to_justify(basis: Basis, offers: Sequence[RecordedOffer]) -> dict[str, str]:
    """By the field of the proposal that must answer it, what departs from the evidence."""
    found = {}
    top = [each for each in basis.scoring.offers if each.rank == 1]
    if offers and top and not {each.offer for each in top} & {offer.id for offer in offers}:
        names = listed([each.vendor for each in top])
        found["rank_justification"] = f"{names} ranked first, and is passed over."
    shortfalls = []
    for offer in [] if "pilot" in basis.skipped else offers:
        pilot = basis.pilot(offer)
        if pilot is None:
            shortfalls.append(f"{offer.vendor} was not piloted.")
        elif pilot.result.verdict != "pass":
            outcome = "failed" if pilot.result.verdict == "fail" else "is incomplete"
            shortfalls.append(f"The pilot of {offer.vendor} {outcome}.")
    if shortfalls:
        found["pilot_justification"] = " ".join(shortfalls)
    return found


def cost_of(offer: RecordedOffer, terms: Terms) -> cost.Cost:
    """All in, with the contract's hours, rates and recollection clause in place of the offer's."""
    quote, assumed = offer.costing.quote, offer.costing.assumptions
    if terms.rate_card:
        quote = terms.rate_card.applied_to(quote)
    threshold = terms.recollection_threshold
    agreed: dict[str, object] = {
        "unit": terms.price_per,
        "rate": terms.price,
        "rates": {},
        "tiers": (),
        "recollect_above": None if threshold is None else threshold / 100,
    }
    if quote.usable_yield is None and terms.committed_yield:
        agreed |= {"usable_yield": terms.committed_yield / 100, "yield_source": "assumed"}
    share = terms.usable_hours / assumed.usable_hours
    volume = {"usable_hours": terms.usable_hours, "terabytes": assumed.terabytes * share}
    return cost.all_in(quote.model_copy(update=agreed), assumed.model_copy(update=volume))


def offered_price(offer: RecordedOffer) -> Decimal | None:
    """Of an hour's capture, in the offer's currency, after the task mix and any volume tier."""
    quote = offer.costing.quote
    unit = "usable_episode" if quote.is_per_episode else "usable_hour"
    found = cost.all_in(
        quote.model_copy(update={"unit": unit, "usable_yield": Decimal(1)}),
        offer.costing.assumptions.model_copy(update={"currency": quote.currency}),
    )
    return round(found.lines[0].per_usable_hour, 4) if found.lines else None


def pooled(
    table: FollowThrough, ended: Collection[int] = (), accepted: Decimal = Decimal(0)
) -> FollowThrough:
    """In a split, the spec's volume is met by all of the contracts together.

    Those of the `ended` offers count only for the hours that were `accepted` under them.
    """
    rows = []
    for row in table.rows:
        terms = {
            t.offer: t.contract for t in row.traces if t.contract and t.contract.value is not None
        }
        if row.requirement.key in VOLUMES and terms and (len(terms) > 1 or ended):
            total = accepted if row.requirement.key == "usable_hours" else Decimal(0)
            total += sum(each.value or 0 for offer, each in terms.items() if offer not in ended)
            met = {"meets": limits.meets(row.requirement, total, next(iter(terms.values())).unit)}
            traces = [
                t.model_copy(update={"contract": t.contract.model_copy(update=met)})
                if t.contract
                else t
                for t in row.traces
            ]
            row = row.model_copy(update={"traces": traces})
        rows.append(row)
    return FollowThrough(rows=rows)


def faults(basis: Basis, proposal: Proposal) -> dict[str, str]:
    """What forbids this proposal, by the path of the field at fault."""
    found = {} if proposal.reason else {"reason": "Give the reason. It is printed on page one."}
    awarded = []
    for index, award in enumerate(proposal.awards):
        offer, path = basis.offer(award.offer), f"awards.{index}"
        if offer is None:
            found[f"{path}.offer"] = "This purchase has no such offer in the running."
            continue
        awarded.append(offer)
        if causes := blocks(basis, offer):
            found[f"{path}.offer"] = f"{offer.vendor} cannot be awarded. {'. '.join(causes)}."
        elif award.terms.currency != offer.answers.currency:
            found[f"{path}.terms.currency"] = f"The offer is in {offer.answers.currency}."
        elif missing := cost_of(offer, award.terms).missing:
            unknown = offer.costing.quote.usable_yield is None and not award.terms.committed_yield
            found[f"{path}.terms.committed_yield" if unknown else f"{path}.terms"] = (
                f"The award to {offer.vendor} cannot be costed. {' '.join(missing)}"
            )
    for field, cause in to_justify(basis, awarded).items():
        if not getattr(proposal, field):
            found[field] = f"{cause} Say why the award is still right."
    return found


def listed(names: Sequence[str]) -> str:
    """As in "A, B and C"."""
    return "".join(names) if len(names) < 2 else f"{', '.join(names[:-1])} and {names[-1]}"
