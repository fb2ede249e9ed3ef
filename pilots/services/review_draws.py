"""Drawing the sample that people review."""

from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models.fields.json import KeyTextTransform, KeyTransform

from core import canonical
from core.errors import DomainError
from core.models import User
from pilots.access import HANDLERS
from pilots.models import Batch, Delivery, Draw, Episode, PreLabelSheet, Reading, ReviewItem
from pilots.rules import sampling
from pilots.rules.routing import ROUTED, Route, Router
from pilots.rules.tables import folded
from pilots.selectors import imported_evidence, review
from pilots.services import results
from pilots.services.measuring import short
from pilots.services.transactions import begin, log


class EpisodePool:
    """A delivery's episodes, as much of them as choosing and queueing needs."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery
        self.candidates: dict[int, sampling.Candidate] = {}
        self.labels: dict[int, str] = {}
        self.usable: list[int] = []
        stated = KeyTextTransform("label", KeyTransform("labels", "reading__entry"))
        rows = (
            delivery.episodes.kept()
            .annotate(label=stated)
            .values_list(
                "pk", "batch__number", "name", "site", "operator", "rig", "status", "label", "task"
            )
        )
        for pk, batch, name, site, operator, rig, status, label, task in rows:
            self.candidates[pk] = sampling.Candidate(f"{batch}/{name}", (site, operator, rig))
            self.labels[pk] = short(label) or task
            if status == Episode.Status.USABLE:
                self.usable.append(pk)
        self.pre_labels = PreLabelSheet.merged(delivery)

    @cached_property
    def manifest(self) -> str:
        """A QA sheet has no manifest, so its own hash stands in."""
        hashes = [batch.sha256 for batch in self.delivery.batches.all()]
        return self.delivery.report.get("manifest") or canonical.digest(hashes)

    @cached_property
    def given(self) -> list[str]:
        return [label for label in self.labels.values() if label]

    @cached_property
    def vocabulary(self) -> list[str]:
        return sorted({folded(label): label for label in sorted(set(self.given))}.values())

    def top_up(self, pool: Collection[int], share: Decimal, taken: Collection[int]) -> list[int]:
        """The episodes that bring those `taken` from `pool` up to its `share`."""
        left = [pk for pk in pool if pk not in taken]
        count = sampling.size(len(pool), share) - (len(pool) - len(left))
        return self.choose(left, count, self.delivery.seed)

    def choose(self, episodes: Iterable[int], count: int, seed: str) -> list[int]:
        keys = {self.candidates[pk].id: pk for pk in episodes}
        candidates = (self.candidates[pk] for pk in keys.values())
        drawn = sampling.draw(candidates, count, seed=seed, manifest=self.manifest)
        return [keys[name] for name in drawn]

    def item(self, pk: int, *, hiding: str | None = None, **fields: Any) -> ReviewItem:
        """Unsaved. Its choices hold the label `hiding`, by default the vendor's."""
        label, pre_label = self.labels[pk], self.pre_labels.get(pk)
        item = ReviewItem(
            delivery=self.delivery,
            episode_id=pk,
            key=canonical.new_salt(),
            vendor_label=label,
            class_name=pre_label.name if pre_label else label,
            **fields,
        )
        hidden = label if hiding is None else hiding
        if item.asks_label and len(self.vocabulary) > sampling.MOST_CHOICES:
            item.choices = sampling.choices(hidden, self.given, item.key)
        elif item.asks_label:
            known = {folded(each): each for each in (hidden, *self.vocabulary) if each}
            item.choices = sorted(known.values())
        return item


@transaction.atomic
def draw(*, actor: User, delivery: Delivery) -> Draw:
    """Draw from the usable episodes that no draw covers yet, and up to any raised rate."""
    begin(actor, delivery, *HANDLERS)
    require_inspected(delivery)
    plan, frame, sample = delivery.plan, EpisodePool(delivery), review.Sample.load(delivery)
    earlier = review.draws(delivery)
    covered = {pk for each in earlier for pk in each.episodes}
    fresh = [pk for pk in frame.usable if pk not in covered]
    if plan.review.routing and fresh and frame.pre_labels.keys().isdisjoint(fresh) and not earlier:
        raise DomainError("The plan routes by pre-labels. Import them before the draw.")
    routes = _routes(frame)
    new = Draw(
        delivery=delivery,
        number=len(earlier) + 1,
        manifest=frame.manifest,
        pools={},
        labelled=any(frame.labels[pk] for pk in fresh),
        made_by=actor,
    )
    for pk in fresh:
        new.pools.setdefault(routes[pk].pool, []).append(pk)

    judged: set[int] = set()
    relabelled: set[int] = set()
    routed: set[int] = set()
    audits = review.audits_labels(delivery, imported_evidence.audit(delivery))
    for each in (*earlier, new):
        routed.update(each.pools.get(ROUTED, ()))
        for name, pool in each.pools.items():
            judged.update(frame.top_up(pool, review.shares(plan)[name], sample.judged))
        if audits and each.labelled:
            # From the routed too, or the accuracy would be that of the easy episodes.
            relabelled.update(frame.top_up(each.episodes, plan.label_share, sample.relabelled))
    if audits and frame.usable and not frame.given and not review.is_planned(plan):
        raise DomainError(
            "The episodes carry no label or task to audit. Import a label audit instead."
        )
    if not judged and not relabelled and not (fresh and (earlier or review.is_planned(plan))):
        raise DomainError(
            "There is nothing to draw. To review more, amend the plan and raise its rates."
            if frame.usable
            else "No episode has passed the checks, so there is nothing to review."
        )
    new.save()
    chosen = sorted(judged | relabelled)
    ReviewItem.objects.bulk_create(
        frame.item(
            pk,
            draw=new,
            asks_usable=pk in judged,
            asks_label=pk in relabelled,
            cause=routes[pk].cause if pk in routed else "",
            passes=routes[pk].passes,
        )
        for pk in chosen
    )
    results.recompute(delivery)
    summary = f"drew {len(chosen):,} of the episodes of {delivery.in_words} for review"
    names = canonical.digest([frame.candidates[pk].id for pk in chosen])
    log(actor, delivery, "review.drawn", summary, manifest=frame.manifest, episodes_hash=names)
    return new


def require_inspected(delivery: Delivery) -> None:
    if delivery.is_inspecting or delivery.batches.filter(state=Batch.State.UPLOADING).exists():
        raise DomainError("Wait until every batch has arrived and its inspection has finished.")
    if not delivery.tally.episodes:
        raise DomainError(f"{delivery.as_subject} has no episodes yet. Add its data first.")


def _routes(frame: EpisodePool) -> dict[int, Route]:
    plan = frame.delivery.plan.review
    warned = set()
    if plan.route_warnings:
        readings = Reading.objects.filter(episode__delivery=frame.delivery)
        warned = {
            pk
            for pk, findings in readings.values_list("pk", "findings").iterator()
            if any(each["outcome"] in ("warn", "fail") for each in findings.values())
        }
    router = Router(plan, frame.pre_labels.values())
    return {
        pk: router.route(frame.pre_labels.get(pk), label=label, warned=pk in warned)
        for pk, label in frame.labels.items()
    }


# Released names.
Frame = EpisodePool
