"""A delivery's yield tree and unit costs."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from pilots.models import Chunk, Delivery, StageCount
from pilots.rules import yield_tree
from pilots.rules.yield_tree import UnitCost, YieldTree
from pilots.selectors import orders
from procurement.selectors import costs


@dataclass(frozen=True)
class CostBreakdown:
    rates: dict[str, Decimal]
    tree: YieldTree
    measured_at: dict[str, datetime]
    unit_costs: list[UnitCost]
    currency: str
    earliest_check: str
    revision: int

    def what_if(self, stage: str, rate: Decimal) -> YieldTree:
        return yield_tree.tree(self.rates | {stage: rate})


def stage_counts(delivery: Delivery) -> list[StageCount]:
    """The count in force for each stage that has one."""
    latest = {row.stage: row for row in delivery.stage_counts.all()}
    return [row for row in latest.values() if row.went_in]


def cost_breakdown(delivery: Delivery) -> CostBreakdown:
    tally = delivery.tally
    share = None if delivery.is_inspecting else delivery.result.metric("yield").value
    rates, measured_at = yield_tree.first_rates(share, tally), {}
    read = delivery.chunks.filter(step__in=[Chunk.Step.OPEN, Chunk.Step.JUDGE]).exclude(
        done_at=None
    )
    if last := read.order_by("done_at").values_list("done_at", flat=True).last():
        measured_at = dict.fromkeys(rates, last)
    for row in stage_counts(delivery):
        rates[row.stage], measured_at[row.stage] = Decimal(row.came_out) / row.went_in, row.made_at
    tree = yield_tree.tree(rates)
    spend, currency = _spend(delivery)
    frames = delivery.report["facts"]["frames"]["measured"] if delivery.report else None
    if frames and tally.repeats:
        frames = frames * tally.episodes // (tally.episodes + tally.repeats)
    units = []
    if spend:
        units = yield_tree.unit_costs(spend, delivery.hours, tally.episodes, frames, tree)
    shown = units if delivery.plan.yield_tree else units[:2]
    return CostBreakdown(
        rates, tree, measured_at, shown, currency, delivery.earliest_check, delivery.counts_revision
    )


def _spend(delivery: Delivery) -> tuple[Decimal | None, str]:
    """What a lot is paid; for a pilot or a sample, its hours at the offer's all-in cost."""
    if delivery.is_lot:
        account = orders.account(delivery)
        return (account.total, account.currency) if account else (None, "")
    cost = costs.offer_costing(delivery.offer).cost
    if cost.total is None or not cost.raw_hours:
        return None, cost.currency
    return cost.total / cost.raw_hours * delivery.hours, cost.currency
