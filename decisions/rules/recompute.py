"""Whether what a sealed PDF states follows from the inputs that it carries."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from core import canonical
from core.errors import DomainError
from core.rules import chain, versions
from decisions.rules import award, further_orders, recompute_table
from decisions.rules.basis import Basis, RecordedOffer
from decisions.rules.further_orders import FurtherOrderSnapshot
from decisions.rules.snapshot import (
    CHAIN_FILE,
    SNAPSHOT_FILE,
    AuditChain,
    DecisionContent,
    Order,
    Snapshot,
    StatementSnapshot,
)
from pilots.rules import record as pilots
from procurement.rules import cost, gates, rate_card
from scorecards.rules import record as scoring

FORMATS: dict[str, type[Snapshot | StatementSnapshot | FurtherOrderSnapshot]] = {
    "tengate-record/1": Snapshot,
    "tengate-statement/1": StatementSnapshot,
    "tengate-further-order/1": FurtherOrderSnapshot,
}
#: A measured yield is handed to the cost model with eight decimal places.
ROUNDING = Decimal("1e-7")
NEWER = "It was made by a later version of Tengate. Upgrade to recompute it."


def faults(attachments: Mapping[str, bytes]) -> list[str]:
    if missing := [name for name in (SNAPSHOT_FILE, CHAIN_FILE) if name not in attachments]:
        return [f"The file does not carry {award.listed(missing)}."]
    try:
        stated = json.loads(attachments[SNAPSHOT_FILE])
        if stated["format"] not in FORMATS:
            return [NEWER]
        content = stated.get("content")
        # Before parsing, since later rules may come with fields that are unknown here.
        with versions.using(content["rules"] if content else versions.LATEST):
            snapshot = FORMATS[stated["format"]].parse(stated)
        texts = AuditChain.parse(json.loads(attachments[CHAIN_FILE])).entries
        if fault := chain.first_fault(
            texts, length=snapshot.chain.length, head=snapshot.chain.head
        ):
            return [fault]
        if isinstance(snapshot, StatementSnapshot):
            return []
        # Of the JSON as it stands, since parsing may tidy a value.
        signed = canonical.digest(stated["content"])
        entries = [json.loads(text) for text in texts]
        found = list(_signing(snapshot, signed, entries))
        if isinstance(snapshot, FurtherOrderSnapshot):
            return found + further_orders.faults(snapshot.content, entries)
        return [*found, *_marks(snapshot.content, texts), *results(snapshot.content)]
    except versions.UnknownVersion as error:
        return [error.message]
    except (DomainError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        if _has_only_unknown_fields(error.__cause__):
            return [NEWER]
        return [f"The attached inputs cannot be used: {str(error)[:300]}"]


def _has_only_unknown_fields(cause: BaseException | None) -> bool:
    return isinstance(cause, ValidationError) and all(
        fault["type"] == "extra_forbidden" for fault in cause.errors()
    )


def _signing(
    snapshot: Snapshot | FurtherOrderSnapshot, signed: str, entries: list[dict[str, Any]]
) -> Iterator[str]:
    content = snapshot.content
    if signed != snapshot.content_hash:
        yield "The content is not what the approvers signed."
    if any(entry["chain"] != content.purchase for entry in entries):
        yield "The audit chain is of another purchase."
    logged = {
        (entry["actor"]["id"], entry["at"], entry["data"]["reason"])
        for entry in entries
        if entry["action"] == "decision.signed"
        and entry["data"]["content_hash"] == snapshot.content_hash
    }
    for each in snapshot.signatures:
        if (each.signer.id, canonical.jsonable(each.at), each.comment) not in logged:
            yield f"The signature of {each.signer.name} is not in the audit chain."
    asked = [e["data"]["signers"] for e in entries if e["action"] == "decision.proposed"]
    if not asked or len({each.signer.id for each in snapshot.signatures}) != len(asked[-1]):
        yield "Not every approver who was asked has signed."
    if all(each.signer.id == content.author.id for each in snapshot.signatures):
        yield "Nobody but the decision's author has signed."


def _marks(content: DecisionContent, texts: list[str]) -> Iterator[str]:
    whole, scores = "".join(texts), content.basis.scoring
    if scores.rubric_hash not in whole:
        yield "The audit chain does not show the rubric being locked."
    for card in scores.scorecards:
        if card.commitment not in whole:
            yield f"{card.vendor}: the marks of {card.scorer} are not in the audit chain."


def results(content: DecisionContent) -> Iterator[str]:
    """Each stated result that does not follow from the stated inputs, by their own rules."""
    with versions.using(content.rules):
        # All at once, so that the version does not stay chosen while the caller iterates.
        return iter(list(_results(content)))


def _results(content: DecisionContent) -> Iterator[str]:
    basis = content.basis
    costs = [cost.all_in(o.costing.quote, o.costing.assumptions) for o in basis.offers]
    ranked = {each.vendor: each for each in cost.rank(costs)}
    for offer in basis.offers:
        if offer.verdict != _verdict(basis, offer):
            yield f"{offer.vendor}: the outcome of the gates does not follow from their results."
        if offer.costing.cost != ranked[offer.vendor] or not _quote_is_founded(basis, offer):
            yield f"{offer.vendor}: the cost does not follow from the offer."
        if not _yield_is_founded(content, offer):
            yield f"{offer.vendor}: the cost does not rest on the yield of the pilot that counts."
        score = basis.score(offer)
        if score and bool(score.excluded) != bool(award.exclusions(offer)):
            yield f"{offer.vendor}: the ranking does not follow from the gates and red flags."
    yield from scoring.faults(basis.scoring)
    yield from pilots.faults(basis.pilots)
    yield from award.faults(basis, content.proposal).values()
    awarded = [found for each in content.proposal.awards if (found := basis.offer(each.offer))]
    if content.departures.keys() != award.to_justify(basis, awarded).keys():
        yield "The stated departures from the rank and the pilots are not those of the award."
    yield from recompute_table.faults(content)
    if content.order != Order.from_proposal(basis, content.proposal, content.contracts):
        yield "The total of the award does not follow from its terms."


def _verdict(basis: Basis, offer: RecordedOffer) -> gates.Verdict | None:
    if "gates" in basis.skipped:
        return None
    return gates.verdict(
        {item.gate: item.result for item in offer.judgements},
        {gate.number: gate.level for gate in basis.gates},
        needs_actions=basis.spec.needs_actions,
    )


def _yield_is_founded(content: DecisionContent, offer: RecordedOffer) -> bool:
    quote, pilot = offer.costing.quote, content.basis.pilot(offer)
    source, of_lots = quote.yield_source, ("delivered", "self-reported")
    if source in of_lots and content.supersedes is not None:
        # Only an earlier record can have led to lots.
        return True
    shown = pilot.result.metric("yield").value if pilot else None
    if pilot is None or shown is None or quote.usable_yield is None:
        return shown is None and source in ("assumed", "claimed")
    expected = "self-reported" if pilot.self_reported else "piloted"
    return source == expected and abs(shown - quote.usable_yield) <= ROUNDING


def _quote_is_founded(basis: Basis, offer: RecordedOffer) -> bool:
    """Whether the inputs of its cost are the vendor's answers and the buyer's plan."""
    stated = offer.costing.quote
    measured = stated.usable_yield
    quote = rate_card.quote(
        offer.vendor,
        bank=basis.questions,
        answers=offer.answers,
        spec=basis.spec,
        plan=basis.cost_plan,
        adjustment=offer.adjustment,
        measured={} if measured is None else {stated.yield_source: measured},
    )
    assumed = rate_card.assumptions(basis.cost_plan, basis.spec, basis.currency)
    return (quote, assumed) == (stated, offer.costing.assumptions)
