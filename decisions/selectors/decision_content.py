"""What a purchase holds now, gathered into the documents that approvers sign.

The same state gives the same documents, so a difference means that something has changed.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from django.db import OperationalError
from django.db.models import Prefetch
from django.utils import timezone

import pilots.record
import scorecards.record
from core import canonical
from core.db.prefetching import prefetch
from core.errors import DomainError
from core.models import Chain, Entry, User
from core.rules import versions
from decisions.models import Decision, Record
from decisions.rules import award, earlier_contracts, risks
from decisions.rules.award import Proposal
from decisions.rules.basis import (
    Basis,
    RecordedDataset,
    RecordedEvent,
    RecordedEvidence,
    RecordedGate,
    RecordedJudgement,
    RecordedOffer,
)
from decisions.rules.earlier_contracts import EarlierContract
from decisions.rules.snapshot import DecisionContent, EarlierRecord, Order, Signatory
from decisions.selectors import contract_history
from procurement.models import Contract, Measurement, Offer, Purchase, Stage
from procurement.rules.comparison import FollowThrough
from procurement.rules.gates import Result
from procurement.rules.rate_card import Costing
from procurement.rules.terms import Terms
from procurement.selectors import (
    comparison,
    costs,
    defaults,
    licences,
    offer_eligibility,
    offer_events,
    red_flags,
)

REOPENED = "decision.reopened"
PREFETCH = (
    *offer_eligibility.PREFETCH,
    *costs.PREFETCH,
    *comparison.PREFETCH,
    *scorecards.record.PREFETCH,
    "amendments__made_by",
    "offers__judgements__judged_by",
    "offers__flag_decisions__decided_by",
    "offers__evidence__file",
)
PARTS = {
    "title": "the title",
    "spec": "the spec",
    "gates": "the gate levels",
    "open_datasets": "the open datasets",
    "absent": "the list of vendors",
    "offers": "an offer, its gates, flags or cost",
    "scoring": "the scoring",
    "pilots": "a pilot",
    "amendments": "the amendments",
}


class CurrentPurchase:
    """A purchase as it stands, read afresh from the database."""

    def __init__(self, purchase: Purchase, *, with_lots: bool = True) -> None:
        fresh = Purchase.objects.select_related("chain")
        if not with_lots:
            others = Measurement.objects.exclude(source=Measurement.Source.LOTS)
            fresh = fresh.prefetch_related(Prefetch("offers__measurements", others))
        self.purchase = fresh.prefetch_related(*PREFETCH).get(pk=purchase.pk)
        self.offers = offer_eligibility.received(self.purchase)
        self.basis = _basis(self.purchase, self.offers)

    @cached_property
    def contracts(self) -> list[EarlierContract]:
        (purchase,) = prefetch([self.purchase], *contract_history.PREFETCH)
        return contract_history.earlier_contracts(purchase)

    @cached_property
    def record(self) -> Record | None:
        return record_in_force(self.purchase)

    def blockers(self) -> list[str]:
        """What is unfinished or stale. Nothing can be proposed while there is any."""
        purchase = self.purchase
        sealed = offer_events.blockers(purchase)
        found = [
            *([] if self.offers or sealed else ["No offer is in."]),
            *sealed,
            *licences.blockers(purchase),
            *(
                f"{offer}: {cause}"
                for offer in self.offers
                for cause in offer_eligibility.eligibility(offer).stale
            ),
            *scorecards.record.blockers(purchase, is_loaded=True),
            *pilots.record.blockers(purchase),
        ]
        return [f"{cause.rstrip('.')}." for cause in dict.fromkeys(found)]

    def requirements(
        self, terms: dict[int, Terms], closed: Sequence[EarlierContract] = ()
    ) -> FollowThrough:
        table = comparison.traced_requirements(self.purchase, self.offers, terms=terms)
        return earlier_contracts.pooled(table, closed)

    def content(
        self, proposal: Proposal, author: Signatory, contracts: list[EarlierContract] | None = None
    ) -> DecisionContent:
        """`contracts` stand in for the present ones."""
        basis = self.basis
        if contracts is None:
            contracts = self.contracts if versions.current() >= 2 else []
        terms = {each.offer: each.terms for each in proposal.awards}
        table = self.requirements(terms, earlier_contracts.closed(contracts, proposal))
        awarded = [offer for each in proposal.awards if (offer := basis.offer(each.offer))]
        return DecisionContent(
            rules=versions.current(),
            purchase=str(self.purchase.chain.uuid),
            author=author,
            supersedes=_superseded(self.purchase),
            proposal=proposal,
            order=Order.from_proposal(basis, proposal, contracts),
            departures=award.to_justify(basis, awarded),
            risks=risks.list_risks(basis, proposal, table, contracts, timezone.localdate()),
            requirements=table,
            basis=basis,
            contracts=contracts,
        )


def change_since(decision: Decision) -> str:
    """What has changed under a proposal, as a sentence, or "" if nothing has.

    Lots go on while it waits. It states them as they were, and later ones are no change.
    """
    if decision.is_further_order:
        return _change_under_further_order(decision)
    with versions.using(decision.rules):
        then, now = decision.content, CurrentPurchase(decision.purchase)
        intact = canonical.hash_text(decision.text) == decision.content_hash
        if intact and (_holds(now, then) or (then.supersedes and _holds_but_for_lots(decision))):
            return " ".join(now.blockers())
    parts = [
        words
        for name, words in PARTS.items()
        if getattr(then.basis, name) != getattr(now.basis, name)
    ]
    return f"This has changed since it was proposed: {'; '.join(parts) or 'its evidence'}."


def _holds(now: CurrentPurchase, then: DecisionContent) -> bool:
    return _facts(now.content(then.proposal, then.author, then.contracts)) == _facts(then)


def _holds_but_for_lots(decision: Decision) -> bool:
    if decision.evidence_hash:
        return evidence_hash(decision.purchase) == decision.evidence_hash
    # Version 0.1.0 stored no such hash. This passes if its proposal came before the first lot.
    return _holds(CurrentPurchase(decision.purchase, with_lots=False), decision.content)


def _change_under_further_order(decision: Decision) -> str:
    if canonical.hash_text(decision.text) != decision.content_hash:
        return "Its text has changed since it was proposed."
    if not Contract.objects.filter(pk=decision.further_order.contract, ended_at=None).exists():
        return "The contract has ended since this was proposed."
    return ""


def _facts(content: DecisionContent) -> dict[str, Any]:
    """As this version writes them, whichever version stored them.

    Risks and departures only put the rest into words, which an upgrade may change.
    """
    return content.model_dump(mode="json", exclude={"risks", "departures"})


def basis_hash(purchase: Purchase, *, with_lots: bool = True) -> str:
    return canonical.digest(CurrentPurchase(purchase, with_lots=with_lots).basis)


def evidence_hash(purchase: Purchase) -> str:
    """Of all that a proposal rests on, except what lots measured."""
    present = CurrentPurchase(purchase, with_lots=False)
    return canonical.digest([present.basis, present.requirements({})])


def change_to_show(decision: Decision) -> str:
    """For pages: `change_since`, unless nobody has touched the purchase since it last passed."""
    revision = Chain.objects.values_list("revision", flat=True).get(purchase=decision.purchase_id)
    if revision == decision.checked_revision:
        return ""
    change = _change_or_fault(decision)
    if not change:
        # The page must still open when the disk is full.
        with suppress(OperationalError):
            Decision.objects.filter(pk=decision.pk).update(checked_revision=revision)
    return change


def is_overtaken(decision: Decision, chain: Chain) -> bool:
    """For next steps. It stores nothing, and reads nothing unless something was logged since."""
    if chain.length <= decision.checked_length or chain.revision == decision.checked_revision:
        return False
    return bool(_change_or_fault(decision))


def _change_or_fault(decision: Decision) -> str:
    try:
        return change_since(decision)
    except versions.UnknownVersion as error:
        return error.message


def record_in_force(purchase: Purchase) -> Record | None:
    """The one that chose the vendors. Further orders add to it."""
    records = Record.objects.filter(decision__purchase=purchase, decision__kind=Decision.Kind.AWARD)
    return records.select_related("file", "decision").defer("decision__text").last()


def reopening(purchase: Purchase) -> Entry | None:
    """The event that reopened a signed purchase, for as long as it is open."""
    entries = Entry.objects.filter(chain=purchase.chain_id, action=REOPENED)
    return entries.last() if purchase.is_open else None


def signatory(person: User) -> Signatory:
    return Signatory(id=person.pk, name=person.name, email=person.email)


def recorded_event(entry: Entry) -> RecordedEvent:
    reason = entry.content["data"].get("reason") or ""
    return RecordedEvent(at=entry.at, by=entry.actor_name, summary=entry.summary, reason=reason)


def _superseded(purchase: Purchase) -> EarlierRecord | None:
    record, entry = record_in_force(purchase), reopening(purchase)
    if not (record and entry):
        return None
    reference, reason = record.decision.reference, entry.content["data"]["reason"]
    return EarlierRecord(reference=reference, sha256=record.file.sha256, reason=reason)


def _basis(purchase: Purchase, offers: list[Offer]) -> Basis:
    spec, criteria = purchase.spec, purchase.criteria
    if spec is None:
        raise DomainError("Publish the spec first.")
    costings = {each.offer: each for each in costs.ranked(offers)}
    levels = criteria.gate_levels if criteria and purchase.has_stage(Stage.GATES) else {}
    return Basis(
        title=purchase.title,
        approach=purchase.get_approach_display(),
        currency=purchase.currency,
        skipped=[s.value for s in Stage if s != Stage.LICENCES and not purchase.has_stage(s)],
        spec=spec.document,
        spec_version=spec.number,
        spec_published_at=spec.published_at,
        criteria_locked_at=criteria.locked_at if criteria else None,
        open_datasets=[
            RecordedDataset(
                name=each.name,
                licence=each.licence,
                verdict=each.get_verdict_display(),
                note=each.note,
                mismatch=each.mismatch,
                by=str(each.reviewed_by or ""),
            )
            for each in licences.open_datasets(purchase)
        ],
        questions=purchase.bank,
        gates=[
            RecordedGate(number=gate.number, title=gate.title, level=levels[gate.number])
            for gate in defaults.gates()
            if levels
        ],
        offers=[_offer(offer, costings[offer.pk]) for offer in offers],
        absent=[
            (str(offer), "No offer" if offer.state == "awaited" else offer.get_state_display())
            for offer in purchase.offers.all()
            if not offer.is_received
        ],
        offer_events=[recorded_event(entry) for entry in offer_events.recorded_entries(purchase)],
        cost_plan=costs.plan(purchase),
        scoring=scorecards.record.section(purchase, is_loaded=True),
        pilots=pilots.record.section(purchase),
        amendments=[
            RecordedEvent(at=a.made_at, by=str(a.made_by), summary=a.summary, reason=a.reason)
            for a in purchase.amendments.all()
        ],
    )


def _offer(offer: Offer, costing: Costing) -> RecordedOffer:
    revision = offer.current
    assert revision is not None
    return RecordedOffer(
        id=offer.pk,
        vendor=str(offer),
        revision=revision.number,
        source=revision.get_source_display(),
        entered_at=revision.entered_at,
        lateness=offer.get_lateness_display(),
        answers=revision.answers,
        judgements=[
            RecordedJudgement(
                gate=each.gate,
                result=Result(each.result),
                note=each.note,
                is_condition=each.is_condition,
                by=str(each.judged_by),
                at=each.judged_at,
            )
            for each in offer.judgements.all()
        ],
        verdict=offer_eligibility.gate_verdict(offer),
        flags=[line.document for line in red_flags.raised(offer)],
        evidence=[
            RecordedEvidence(
                name=each.file.name, size=each.file.size, sha256=each.file.sha256, gate=each.gate
            )
            for each in offer.evidence.all()
        ],
        adjustment=costs.adjustment(offer),
        adjustment_reason=adjusted.reason if (adjusted := costs.adjusted(offer)) else "",
        costing=costing,
    )
