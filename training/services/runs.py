"""Starting a training run, and stopping one."""

from django.db import transaction

from core.errors import DomainError
from core.models import Job, User
from core.services import jobs
from pilots.access import HANDLERS
from pilots.models import Delivery
from pilots.services.transactions import begin_trials, log
from procurement import access
from procurement.services import transactions
from training.models import ProbeDataset, TrainingRun
from training.rules.runners import LARGEST_SEED, USUAL_SEED
from training.selectors import runners, runs

TASK = "training.run"


@transaction.atomic
def start(
    *,
    actor: User,
    delivery: Delivery,
    runner: str,
    own_episodes: ProbeDataset | None = None,
    seed: int = USUAL_SEED,
    fix_lag: bool = True,
    merge: bool = False,
) -> TrainingRun:
    """The baseline is `own_episodes` and, for a lot, the lots accepted before it."""
    begin_trials(actor, delivery, *HANDLERS)
    if obstacle := runs.obstacle(delivery):
        raise DomainError(obstacle)
    if delivery.training_runs.filter(job__state__in=Job.PENDING).exists():
        raise DomainError("A training run of this data has not finished. Wait for it, or stop it.")
    if not (chosen := runners.registered().get(runner)):
        raise DomainError.at("runner", "Choose a runner that an administrator has registered.")
    if not 0 <= seed <= LARGEST_SEED:
        raise DomainError.at("seed", f"Give a whole number from 0 to {LARGEST_SEED:,}.")
    if own_episodes and own_episodes.purchase_id != delivery.purchase.pk:
        raise DomainError.at("own_episodes", "Choose episodes that were added to this purchase.")
    earlier = runs.earlier_lots(delivery)
    if not (own_episodes or earlier):
        message = "The baseline needs something to train on. Choose or add episodes of your own."
        raise DomainError.at("own_episodes", message)
    number = delivery.training_runs.count() + 1
    job = jobs.enqueue(
        task=TASK,
        label=f"Training run {number} of {delivery.title.lower()}",
        args={},
        chain_id=delivery.purchase.chain_id,
        queue=Job.Queue.PROBE,
    )
    run = TrainingRun.objects.create(
        delivery=delivery,
        number=number,
        runner=runner,
        runner_title=chosen.title,
        seed=seed,
        own_episodes=own_episodes,
        fix_lag=fix_lag,
        merge=merge,
        job=job,
        started_by=actor,
    )
    run.earlier_lots.set(earlier)
    facts = {"run": run.pk, "runner": runner, "seed": seed}
    log(actor, delivery, "training_run.started", f"started {run.in_words}", **facts)
    return run


@transaction.atomic
def stop(*, actor: User, run: TrainingRun) -> TrainingRun:
    """Its worker ends the command within seconds. Stopping it twice changes nothing."""
    transactions.lock(run.delivery.purchase)
    access.require_now(actor, run.delivery.purchase, *HANDLERS)
    run.refresh_from_db(fields=["finished_at"])
    if run.finished_at:
        raise DomainError(f"{run} has already finished.")
    if jobs.cancel(Job.objects.filter(pk=run.job_id)):
        log(actor, run.delivery, "training_run.stopped", f"stopped {run.in_words}", run=run.pk)
    run.job.refresh_from_db()
    return run
