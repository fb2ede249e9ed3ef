"""The risks and exceptions that a signer should know, as sentences, the gravest first."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from core.documents import plain
from decisions.rules import award, earlier_contracts, schedule
from decisions.rules.award import Proposal, listed
from decisions.rules.basis import Basis, RecordedOffer
from decisions.rules.earlier_contracts import EarlierContract
from pilots.rules import effects
from pilots.rules.display_words import reworded
from pilots.rules.metrics import NAMES
from pilots.rules.plan import NEARLY_ALL
from pilots.rules.requirement_results import looser_than_spec
from procurement.rules import checklist, outsourced_qa, rate_card
from procurement.rules.comparison import FollowThrough
from procurement.rules.cost import cents
from procurement.rules.flags import FlagState
from procurement.rules.risks import uncounted
from procurement.rules.spec import Level
from procurement.rules.terms import Terms

#: A winner that a change of this many points to one weight would unseat is a narrow one.
NARROW = Decimal(5)
#: A longer name would push the risk itself off page one.
NAME_LENGTH = 40
SKIPPED = {"gates": "the ten gates", "scoring": "scoring", "pilot": "the pilot"}


def list_risks(
    basis: Basis,
    proposal: Proposal,
    table: FollowThrough,
    contracts: Sequence[EarlierContract] = (),
    today: date | None = None,
) -> list[str]:
    """Page one holds only the first few, so money and dates lead, and routine notes come last."""
    running = earlier_contracts.running_awards(contracts, proposal)
    awarded = [(offer, each.terms) for each in running if (offer := basis.offer(each.offer))]

    def of_each(causes: Callable[[RecordedOffer, Terms], Iterable[str]]) -> list[str]:
        return [
            f"{_name(offer.vendor)}: {cause}" if len(proposal.awards) > 1 else cause
            for offer, terms in awarded
            for cause in causes(offer, terms)
        ]

    skipped = [words for stage, words in SKIPPED.items() if stage in basis.skipped]
    amended = len(basis.amendments)
    found = [
        *(schedule_warnings(basis, proposal, contracts, today) if today else []),
        *_contracts(contracts, proposal),
        *of_each(_terms),
        *(_volume(basis, proposal, contracts) if proposal.awards else []),
        *of_each(lambda offer, _: _requirements(offer, table)),
        *of_each(lambda offer, _: _flags(offer)),
        *_cheaper(basis, awarded, [each.offer for each in proposal.awards]),
        *of_each(lambda offer, terms: _cost(basis, offer, terms)),
    ]
    if skipped:
        found.append(f"This purchase skipped {listed(skipped)}.")
    found += _narrow_win(basis) if awarded else []
    found += of_each(lambda offer, _: [*_gates(basis, offer), *_pilot(basis, offer)])
    if amended:
        found.append(f"The rules were amended {'once' if amended == 1 else f'{amended} times'}.")
    return found + basis.scoring.events


def schedule_warnings(
    basis: Basis, proposal: Proposal, contracts: Sequence[EarlierContract], today: date
) -> list[str]:
    accepted = {each.offer: each.accepted_hours for each in contracts}
    return [
        f"{_name(offer.vendor)}: {text}" if len(proposal.awards) > 1 else text
        for each in earlier_contracts.running_awards(contracts, proposal)
        if (offer := basis.offer(each.offer))
        and (text := schedule.warning(each.terms, today, accepted.get(each.offer, Decimal(0))))
    ]


def _name(vendor: str) -> str:
    return vendor if len(vendor) <= NAME_LENGTH else f"{vendor[:NAME_LENGTH]}…"


def _contracts(contracts: Sequence[EarlierContract], proposal: Proposal) -> Iterator[str]:
    closed = earlier_contracts.closed(contracts, proposal)
    named = {each.offer for each in proposal.awards}
    for each in contracts:
        subject = f"contract with {_name(each.vendor)}"
        if each.ended_on is None:
            if each in closed:
                yield f"This ends the {subject}."
        elif each not in closed:
            yield f"This restarts the {subject}, which ended on {schedule.day(each.ended_on)}."
        elif each.offer in named:
            yield f"The {subject} ended on {schedule.day(each.ended_on)}, and stays ended."


def _volume(
    basis: Basis, proposal: Proposal, contracts: Sequence[EarlierContract]
) -> Iterator[str]:
    running = earlier_contracts.running_awards(contracts, proposal)
    ordered = sum((each.terms.usable_hours for each in running), Decimal(0))
    kept = earlier_contracts.accepted_hours(earlier_contracts.closed(contracts, proposal))
    if (needed := rate_card.ordered_hours(basis.spec)) and ordered + kept < needed:
        earlier = f", and {schedule.hours(kept)} were accepted earlier" if kept else ""
        yield f"The spec needs {needed:,f} usable hours; {plain(ordered)} are ordered{earlier}."


def _requirements(offer: RecordedOffer, table: FollowThrough) -> Iterator[str]:
    for row in table.rows:
        label, limit = row.requirement.label, row.requirement.limit
        for trace in [trace for trace in row.traces if trace.offer == offer.id]:
            measured = trace.pilot or trace.sample
            if trace.contradicted_by:
                source = trace.contradicted_by[-1]
                found = getattr(trace, source).text
                yield f"{label}: claimed as {trace.claim.text}; the {source} showed {found}."
            elif row.requirement.level == Level.PREFERRED:
                continue
            elif measured and measured.meets is False:
                yield f"{label}: measured as {measured.text}, and must be {limit}."
            elif trace.contract and trace.contract.meets is False:
                # An order below the spec's volume is reported once, for all awards together.
                if row.requirement.key != "usable_hours":
                    yield f"{label}: contracted as {trace.contract.text}, not {limit}."
            elif trace.claim.meets is False and not (measured and measured.meets):
                yield f"{label}: offered as {trace.claim.text}, and must be {limit}."


def _flags(offer: RecordedOffer) -> Iterator[str]:
    for raised in offer.flags:
        if raised.state != FlagState.DISMISSED or raised.flag.ends:
            state = "undecided" if raised.state == FlagState.SUGGESTED else raised.state
            yield f"The red flag “{raised.flag.title}” is {state}."


def _gates(basis: Basis, offer: RecordedOffer) -> Iterator[str]:
    results = {item.gate: item.result for item in offer.judgements}
    for gate in basis.gates:
        name = f"Preferred gate {gate.number} ({gate.title})"
        if offer.verdict and gate.number in offer.verdict.reported:
            yield f"{name}: {results[gate.number].label.lower()}."
        elif gate.number not in results:
            yield f"{name} was not judged."
    if offer.lateness:
        yield f"The offer came {offer.lateness.lower()}."
    if (items := checklist.fill(basis.questions, offer.answers)).warns:
        yield f"{len(items.unanswered)} items of the pre-signature checklist are unanswered."
    if (qa := outsourced_qa.verdict(basis.questions, offer.answers)) and not qa.is_verifiable:
        yield f"The vendor’s QA cannot be verified. {' '.join(qa.gaps)}"


def _pilot(basis: Basis, offer: RecordedOffer) -> Iterator[str]:
    pilot = basis.pilot(offer)
    if pilot is None:
        return
    if pilot.number > 1:
        yield f"These results are from the vendor’s pilot {pilot.number}, not its first."
    if (durations := pilot.inputs.durations) is not None:
        hours = durations.total_s / 3600
        if hours < pilot.plan.hours * NEARLY_ALL:
            yield f"The pilot held {hours:,.1f} of the {plain(pilot.plan.hours)} hours planned."
    if pilot.rules >= 2:
        yield from looser_than_spec(pilot.plan)
    for breach in pilot.inputs.breaches:
        if breach.waiver:
            yield f"Waived in the pilot: {reworded(breach.description)}"
    measured = {each.requirement.key for each in pilot.measured} | {"usable_hours"}
    required = [each for each in basis.spec.requirements if each.level == Level.REQUIRED]
    if unmeasured := [each.label.lower() for each in required if each.key not in measured]:
        yield f"Required, and not measured in the pilot: {listed(unmeasured)}."
    unclear = {each.requirement.key for each in pilot.measured if each.meets_limit is None}
    if questions := [e.label.lower() for e in required if e.question and e.key in unclear]:
        yield f"Required, and not settled by the pilot’s reviewers: {listed(questions)}."
    if pilot.self_reported:
        yield "The pilot’s yield comes from the vendor’s own QA sheet."
    if returned := [str(each.batch) for each in pilot.returns]:
        yield f"The pilot leaves out batch {listed(returned)}, which failed a processing check."
    metrics = pilot.result.metrics
    if waived := [NAMES[m.key].lower() for m in metrics if m.verdict == "waived"]:
        yield f"The pilot’s plan waived {listed(waived)}."
    unproven = [m for m in metrics if effects.effect(m) in ("no_clear_effect", "hurts")]
    for metric in unproven:
        found = effects.sentence(metric, pilot.inputs.trials)
        yield f"The pilot did not show that the policy improves. {found}."
    passed = [m for m in metrics if m.verdict == "pass" and m not in unproven]
    if close := [NAMES[m.key].lower() for m in passed if m.straddles]:
        yield f"The pilot passed on {listed(close)}, but its sample is too small to be sure."


def _cost(basis: Basis, offer: RecordedOffer, terms: Terms) -> Iterator[str]:
    source = award.cost_of(offer, terms).yield_source
    if source in ("claimed", "assumed"):
        yield f"The cost is based on a yield that is {source}, not measured."
    for note in uncounted(basis.questions, offer.answers, basis.spec, basis.cost_plan):
        yield f"It may cost more. {note.text}"


def _terms(offer: RecordedOffer, terms: Terms) -> Iterator[str]:
    offered = award.offered_price(offer)
    if offered is not None and cents(offered) != cents(terms.price):
        yield f"The contract price is {cents(terms.price)}, against {cents(offered)} in the offer."
    if offer.costing.quote.is_for_usable and terms.price_per == "raw_hour":
        yield "The offer is priced per usable hour, but the contract pays for every raw hour."
    if terms.recollection_threshold is None and terms.price_per == "raw_hour":
        yield "No recollection clause: rejected hours are paid for in full."
    if not terms.may_reaudit:
        yield "The contract gives no right to re-audit."


def _narrow_win(basis: Basis) -> Iterator[str]:
    flip = basis.scoring.flip
    if flip and abs(flip.ties_at - flip.weight) <= NARROW:
        yield (
            f"The win is narrow: {flip.rival} would tie with {flip.winner} if "
            f"“{flip.name}” had a weight of {flip.ties_at:.1f}, not {plain(flip.weight)}."
        )


def _cheaper(
    basis: Basis, awarded: list[tuple[RecordedOffer, Terms]], named: Collection[int]
) -> Iterator[str]:
    """Another vendor's offer against the contracts, whose prices may not be those offered."""
    costs = {
        offer.id: cost
        for offer in basis.offers
        if (cost := offer.costing.cost.per_usable_hour) is not None
        and offer.id not in named
        and not award.blocks(basis, offer)
    }
    cheapest = basis.offer(min(costs, key=costs.__getitem__)) if costs else None
    agreed = [award.cost_of(offer, terms).per_usable_hour or Decimal(0) for offer, terms in awarded]
    if cheapest and agreed and cents(costs[cheapest.id]) < cents(min(agreed)):
        yield (
            f"{cheapest.vendor} would cost less: {basis.currency} {cents(costs[cheapest.id]):,} "
            f"per usable hour, at its {cheapest.costing.cost.yield_source} yield."
        )


# Released names.
of = list_risks
