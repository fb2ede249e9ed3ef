"""Calibration rounds: everybody labels the same episodes, and then they compare."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from pilots.models import CalibrationRound, Delivery, ReviewItem
from pilots.rules import sampling
from pilots.selectors import review, review_queue
from pilots.services import results
from pilots.services.review_draws import EpisodePool
from pilots.services.transactions import begin, log
from procurement.models import Role

Kind, State = ReviewItem.Kind, ReviewItem.State
MOST_EPISODES = 100


@transaction.atomic
def call(*, actor: User, delivery: Delivery, episodes: int = 10) -> CalibrationRound:
    begin(actor, delivery, Role.LEAD)
    if not 1 <= episodes <= MOST_EPISODES:
        raise DomainError.at("episodes", f"Choose from 1 to {MOST_EPISODES} episodes.")
    if running := delivery.calibration_rounds.filter(closed_at=None).first():
        raise DomainError(f"{running} is still open.")
    if len(review_queue.reviewers(delivery.purchase)) < 2:
        raise DomainError("A calibration round needs two people. Add a reviewer to the team.")
    # The round's verdicts are shown, so it avoids what is sealed, gold or could yet be drawn anew.
    covered = {pk for draw in review.draws(delivery) for pk in draw.episodes}
    if not covered:
        raise DomainError("Draw the sample first. The round takes episodes from outside it.")
    taken = delivery.review_items.exclude(kind=Kind.SAMPLE, state=State.SETTLED)
    free = covered.difference(taken.values_list("episode", flat=True))
    if len(free) < episodes:
        raise DomainError.at("episodes", f"Episodes that are free for a round: {len(free)}.")
    frame, number = EpisodePool(delivery), delivery.calibration_rounds.count() + 1
    called = CalibrationRound.objects.create(delivery=delivery, number=number, called_by=actor)
    ReviewItem.objects.bulk_create(
        frame.item(
            pk, kind=Kind.CALIBRATION, round=called, asks_usable=True, asks_label=bool(frame.given)
        )
        for pk in frame.choose(free, episodes, sampling.rank(delivery.seed, "round", number))
    )
    summary = f"called calibration round {number} in the review of {delivery.in_words}"
    log(actor, delivery, "review.calibration_called", summary, episodes=episodes)
    return called


@transaction.atomic
def close(*, actor: User, delivery: Delivery) -> CalibrationRound:
    """Without waiting for those who have not finished."""
    begin(actor, delivery, Role.LEAD)
    running = delivery.calibration_rounds.filter(closed_at=None).first()
    if running is None:
        raise DomainError("No calibration round is open.")
    _close(actor, running, delivery)
    return running


def close_if_done(running: CalibrationRound, delivery: Delivery) -> None:
    """Inside the caller's transaction."""
    if not review_queue.yet_to_calibrate(delivery):
        _close(None, running, delivery)


def _close(actor: User | None, running: CalibrationRound, delivery: Delivery) -> None:
    running.closed_at = timezone.now()
    running.save(update_fields=["closed_at"])
    running.items.update(state=State.SETTLED)
    results.recompute(delivery)
    summary = f"closed calibration round {running.number} in the review of {delivery.in_words}"
    log(actor, delivery, "review.calibration_closed", summary)
