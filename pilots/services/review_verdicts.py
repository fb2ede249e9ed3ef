"""Giving verdicts, in the queue or by a sheet, and settling them."""

from collections import defaultdict
from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction

import sheets
from core import canonical
from core.errors import DomainError, StaleEdit
from core.models import User
from pilots.access import HANDLERS
from pilots.models import Adjudication, Delivery, Episode, ReviewItem, ReviewRubric, ReviewVerdict
from pilots.rules import agreement, review_sheets
from pilots.rules.plan import Plan
from pilots.rules.review_plan import ReviewAnswer
from pilots.rules.tables import folded
from pilots.selectors import review_queue
from pilots.services import results, review_calibration, review_setup
from pilots.services.measuring import in_parts
from pilots.services.transactions import begin, log
from procurement import access
from procurement.rules.spec import questions_of
from procurement.services.transactions import require_reason

Kind, State = ReviewItem.Kind, ReviewItem.State
Answers = list[tuple[ReviewItem, ReviewAnswer]]
AUDIT_HEADINGS = ("episode_id", "batch", "usable", "reason", "audit_label", "asked", "labels")


@transaction.atomic
def give(*, actor: User, delivery: Delivery, key: str, answer: ReviewAnswer) -> ReviewVerdict:
    begin(actor, delivery, *HANDLERS)
    item = delivery.review_items.filter(key=key).exclude(set_by=actor).first()
    if item is None:
        raise DomainError.at("item", "This episode is not in your queue.")
    if item.verdicts.filter(made_by=actor).exists():
        raise StaleEdit("You have already given your verdict on that episode.")
    if item.state != State.OPEN:
        raise StaleEdit("Other reviewers finished that episode before your verdict arrived.")
    if not review_queue.waiting(actor, delivery, item.kind).contains(item):
        raise DomainError("You chose to see the vendor's labels, so somebody else must audit them.")
    rubric = ReviewRubric.in_force(delivery.purchase)
    answer = _complete(item, answer, delivery.plan, review_queue.labels_on_offer(item, rubric))
    [verdict] = _record(actor, [(item, answer)], rubric)
    # The entry does not name the item, which would reveal the gold ones.
    summary = f"gave a sealed verdict in the review of {delivery.in_words}"
    log(actor, delivery, "review.verdict_given", summary, commitment=verdict.commitment)
    if item.round:
        review_calibration.close_if_done(item.round, delivery)
    elif item.answered and item.kind == Kind.SAMPLE:
        _conclude(delivery, [item])
    return verdict


def sample_sheet(user: User, delivery: Delivery) -> bytes:
    """What waits for this person, to be filled in elsewhere. It holds nobody's label or verdict."""
    rubric = ReviewRubric.in_force(delivery.purchase)
    items = review_queue.waiting(user, delivery).select_related("episode__batch")
    questions = questions_of(delivery.plan.requirements)
    rows: list[list[str | int]] = []
    for item in items.order_by("episode"):
        asked = ["usable"] * item.asks_usable + ["audit_label"] * item.asks_label
        labels = " | ".join(review_queue.labels_on_offer(item, rubric))
        episode = item.episode
        rows.append([episode.name, episode.batch.number, "", "", "", " and ".join(asked), labels])
    blanks = [""] * len(questions)
    return sheets.write_csv((*AUDIT_HEADINGS, *questions), [[*row, *blanks] for row in rows])


def read_audit(user: User, delivery: Delivery, table: sheets.Table) -> Answers:
    """Rows that are left blank stay in the queue. Those that need no more verdicts are left out."""
    episodes = review_queue.sample(delivery).values_list(
        "episode", "episode__batch__number", "episode__name"
    )
    rows = review_sheets.matched(table, episodes, "the sample")
    waiting = defaultdict(list)
    for item in review_queue.waiting(user, delivery):
        waiting[item.episode_id].append(item)
    found, faults, plan = [], [], delivery.plan
    for pk, row, answer in review_sheets.answers(rows, questions_of(plan.requirements)):
        for item in waiting[pk]:
            try:
                found.append((item, _complete(item, answer, plan)))
            except DomainError as error:
                column = "audit_label" if "label" in error.fields else "usable"
                faults.append(sheets.Fault(row.number, column, error.message))
    if faults:
        raise sheets.SheetError.from_faults(faults)
    if not found:
        raise DomainError("No row gives a verdict on an episode that waits for yours.")
    return found


@transaction.atomic
def import_audit(*, actor: User, delivery: Delivery, table: sheets.Table) -> int:
    """The sheet counts as the importer's own pass. Returns the number of verdicts."""
    begin(actor, delivery, *HANDLERS)
    rubric = ReviewRubric.in_force(delivery.purchase)
    verdicts = _record(actor, read_audit(actor, delivery, table), rubric)
    summary = f"imported {len(verdicts):,} sealed verdicts for {delivery.in_words}"
    sealed = canonical.digest(sorted(verdict.commitment for verdict in verdicts))
    log(actor, delivery, "review.audit_imported", summary, commitment=sealed)
    _conclude(delivery, [verdict.item for verdict in verdicts])
    return len(verdicts)


def to_rule_on(user: User, delivery: Delivery, key: str) -> ReviewItem:
    item = review_queue.sample(delivery).filter(key=key).first()
    if item is None or item.state == State.OPEN:
        raise DomainError.at("item", "This episode is neither disputed nor settled.")
    if item.state == State.SETTLED and not access.is_lead(user, delivery.purchase):
        raise PermissionDenied("This episode is settled. Only a lead can correct it.")
    if item.state == State.DISPUTED and not review_queue.disputes(user, delivery).contains(item):
        raise PermissionDenied("You reviewed this episode, so somebody else must rule on it.")
    return item


@transaction.atomic
def adjudicate(
    *,
    actor: User,
    delivery: Delivery,
    key: str,
    answer: ReviewAnswer,
    reason: str,
    rule: str = "",
    correcting: bool = False,
) -> Adjudication:
    """Settle a dispute, or with `correcting` a settled item. `rule` is added to the rubric."""
    begin(actor, delivery, *HANDLERS)
    if not correcting and review_queue.settled(delivery).filter(key=key).exists():
        raise StaleEdit("That episode was settled before your ruling arrived.")
    item = to_rule_on(actor, delivery, key)
    rubric, reason = ReviewRubric.in_force(delivery.purchase), require_reason(reason)
    said = [verdict.answer.label for verdict in item.verdicts.all()]
    labels = [*review_queue.labels_on_offer(item, rubric), *said]
    answer = _complete(item, answer, delivery.plan, labels)
    if rule.strip():
        guidance = f"{rubric.guidance}\n\n{rule.strip()}"
        rubric = review_setup.add_rubric(actor, delivery, guidance, rubric.classes, reason)
    ruling = _rule(actor, item, answer, reason, rubric)
    _conclude(delivery, [item])
    return ruling


def reverse_rejection(actor: User, episode: Episode, reason: str) -> None:
    """Inside the caller's transaction. The label and the other answers stay as they were given."""
    delivery = episode.delivery
    if not access.is_lead(actor, delivery.purchase):
        raise DomainError("Reviewers rejected this episode. Only a lead can change their verdict.")
    item = review_queue.settled(delivery).get(episode=episode, asks_usable=True)
    answer = item.answer.model_copy(update={"usable": True, "reason": None})
    _rule(actor, item, answer, reason, ReviewRubric.in_force(delivery.purchase))


def _rule(
    actor: User, item: ReviewItem, answer: ReviewAnswer, reason: str, rubric: ReviewRubric
) -> Adjudication:
    delivery, key = item.delivery, item.key
    ruling = Adjudication.objects.create(
        item=item,
        answered=answer.to_json(),
        reason=reason,
        rubric_version=rubric.version,
        made_by=actor,
    )
    act = "corrected the review of" if item.answered else "ruled on"
    _settle([(item, answer)])
    summary = f"{act} episode {item.episode.name} of {delivery.in_words}"
    log(actor, delivery, "review.adjudicated", summary, item=key, answer=answer, reason=reason)
    return ruling


def _complete(
    item: ReviewItem, answer: ReviewAnswer, plan: Plan, labels: Sequence[str] = ()
) -> ReviewAnswer:
    """The answer to all that the item asks, and to nothing else."""
    if item.asks_usable and answer.usable is None:
        raise DomainError.at("usable", "Say whether this episode is usable.")
    if item.asks_label and not answer.label:
        raise DomainError.at("label", "Give this episode its label.")
    if item.asks_label and labels and folded(answer.label) not in map(folded, labels):
        raise DomainError.at("label", "Choose one of the labels on offer.")
    if strays := sorted(answer.questions.keys() - questions_of(plan.requirements)):
        raise DomainError(f"The plan does not ask “{strays[0][:200]}”. It may have been amended.")
    usable = answer.usable if item.asks_usable else None
    return ReviewAnswer(
        usable=usable,
        reason=(answer.reason or "other") if usable is False else None,
        label=answer.label if item.asks_label else "",
        note=answer.note,
        questions=answer.questions if item.asks_usable else {},
    )


def _record(actor: User, answers: Answers, rubric: ReviewRubric) -> list[ReviewVerdict]:
    verdicts = ReviewVerdict.objects.bulk_create(
        ReviewVerdict(
            item=item, answered=answer.to_json(), rubric_version=rubric.version, made_by=actor
        )
        for item, answer in answers
    )
    for items in in_parts([item for item, _ in answers if item.kind == Kind.SAMPLE]):
        passes = defaultdict(list)
        for verdict in ReviewVerdict.objects.filter(item__in=items):
            passes[verdict.item_id].append(verdict.answer)
        full = [item for item in items if len(passes[item.pk]) >= item.passes]
        agreed = {item.pk for item in full if agreement.unanimous(passes[item.pk])}
        disputed = [item.pk for item in full if item.pk not in agreed]
        ReviewItem.objects.filter(pk__in=disputed).update(state=State.DISPUTED)
        _settle([(item, passes[item.pk][0]) for item in full if item.pk in agreed])
    return verdicts


def _settle(answers: Answers) -> None:
    alike = defaultdict(list)
    for item, answer in answers:
        outcome = answer.model_copy(update={"note": ""})
        item.state, item.answered = State.SETTLED, outcome.to_json()
        alike[outcome].append(item)
    for outcome, items in alike.items():
        rows = ReviewItem.objects.filter(pk__in=[item.pk for item in items])
        rows.update(state=State.SETTLED, answered=outcome.to_json())
        if outcome.usable is not None:
            episodes = Episode.objects.filter(pk__in=[item.episode_id for item in items])
            episodes.update(rejected_in_review="" if outcome.usable else outcome.in_words)


def _conclude(delivery: Delivery, items: Sequence[ReviewItem]) -> None:
    """Recompute when these make a metric's sample whole. Doing so always would slow the queue."""
    unsettled = review_queue.sample(delivery).filter(state__in=[State.OPEN, State.DISPUTED])
    asked = {ask for item in items for ask in ("asks_usable", "asks_label") if getattr(item, ask)}
    if any(not unsettled.filter(**{ask: True}).exists() for ask in asked):
        results.recompute(delivery)
        if not unsettled.exists():
            summary = f"worked out the results of the review of {delivery.in_words}"
            log(None, delivery, "review.finished", summary, review=delivery.inputs.review)
