"""Writes the two datasets of a training run, with the same channels, cameras and rate."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.errors import DomainError
from core.services.runs import Run
from inspection import InspectionError, export
from inspection.checks import Measured
from inspection.export import planning
from inspection.export.writing import Workers
from inspection.steps.measuring import rows_by, video_by
from inspection.steps.running import Progress
from training.models import ProbeDataset, TrainingRun
from training.rules.runners import TrainedOn
from training.services import probing, set_writing


def write(job: Run, run: TrainingRun, folder: Path) -> dict[str, TrainedOn]:
    """Into `baseline` and `candidate` under the folder."""
    job.progress(0, 0, "Choosing the episodes")
    tell = set_writing.job_progress(job)
    try:
        with ExitStack() as stack:
            plans = _plans(run, stack, tell)
            return {arm: _write(run, arm, plan, folder, tell) for arm, plan in plans.items()}
    except export.MixedRobots as error:
        cure = ["To train on them as they are, start a run that merges them."] * error.can_merge
        groups = map(planning.line, error.groups)
        raise DomainError(" ".join([str(error), *groups, *cure])) from error
    except InspectionError as error:
        raise DomainError(str(error)) from error


def _plans(run: TrainingRun, stack: ExitStack, tell: Progress) -> dict[str, export.Plan]:
    options = export.Options(fix_lag=run.fix_lag, merge=run.merge)
    own = _own_items(run.own_episodes, options, stack, tell) if run.own_episodes else []
    # The baseline's come first, so that of two copies it is the delivery's that is left out.
    deliveries = [*run.earlier_lots.order_by("number"), run.delivery]
    candidate = set_writing.plan(deliveries, options, own)

    def in_baseline(items: list[export.Item]) -> list[export.Item]:
        return [each for each in items if each.origin.about.get("delivery_id") != run.delivery_id]

    kept = in_baseline(candidate.items)
    if not kept:
        left_out = in_baseline(candidate.left_out)
        raise DomainError(f"The baseline is empty. {export.NothingToExport(left_out)}")
    if len(kept) == len(candidate.items):
        raise DomainError(f"{run.delivery.title} adds no episode that the baseline lacks.")
    baseline = replace(candidate, items=kept, left_out=in_baseline(candidate.left_out))
    return {"baseline": baseline, "candidate": candidate}


def _own_items(
    own: ProbeDataset, options: export.Options, stack: ExitStack, tell: Progress
) -> list[export.Item]:
    """The buyer already trains on these, so no check rejects one."""
    dataset = probing.opened(own, stack)
    if not dataset.episodes:
        return []
    about = {"sha256": own.file.sha256} if own.file else {}
    origin = export.Origin(f"“{own}”", dataset.episodes[0].root, dataset.profile, about)
    entries = [each.entry for each in dataset.episodes]
    with Workers(None) as workers:
        pool = workers.pool(origin)
        rows = pool.measure(rows_by, entries, partial(tell, "Reading your episodes"))
        filmed = [entry for entry, row in zip(entries, rows, strict=True) if row.get("cameras")]
        seen = pool.measure(video_by, filmed, partial(tell, "Reading your episodes’ video"))
    videos = {entry.index: video for entry, video in zip(filmed, seen, strict=True)}
    candidates = [
        export.Candidate(
            f"own-{entry.index}", origin, Measured(entry, row, videos.get(entry.index))
        )
        for entry, row in zip(entries, rows, strict=True)
    ]
    return export.prepare(candidates, options)


def _write(
    run: TrainingRun, arm: str, plan: export.Plan, folder: Path, tell: Progress
) -> TrainedOn:
    summary = export.write(
        plan,
        folder / arm,
        name=f"The {arm} of training run {run.number}",
        about={"training_run": run.pk},
        progress=lambda stage, *counts: tell(f"{stage} of the {arm}", *counts),
    )
    return TrainedOn(
        episodes=summary["total_episodes"],
        hours=summary["hours"],
        left_out=len(plan.left_out) + summary["not_written"],
    )
