"""A scorer's own marks: saved as they type, then submitted for good."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction

from core import canonical
from core.errors import DomainError, StaleEdit
from core.models import User
from procurement.models import Role
from procurement.services.transactions import begin, begin_draft, log, require_revision
from scorecards import access
from scorecards.models import Round, RubricVersion, Scorecard, Submission
from scorecards.rules.marks import Mark
from scorecards.rules.rubric import Rubric
from scorecards.selectors import marking
from scorecards.services import lapses, rounds


class SavedMarks(NamedTuple):
    revision: int
    #: All of the scorer's in the round.
    sheets: list[marking.Sheet]


def save(
    *,
    actor: User,
    round: Round,
    marks: Mapping[int, Mapping[str, Mark]],
    revision: int | None = None,
) -> SavedMarks:
    """`marks` are by offer id, then criterion. Whatever they leave unset stays as it is.

    `revision` is the sum of those of the offers' scorecards, before and after. Nothing is
    logged: that a scorer is at work is their own business.
    """
    with transaction.atomic():
        begin_draft(actor, round.purchase, Role.SCORER)
        # Not from a prefetch, which may be older than the lock.
        rubric = RubricVersion.objects.filter(purchase=round.purchase).latest("pk").rubric
        mine = {card.offer_id: card for card in access.own_drafts(actor, round)}
        revision = _write(mine, marks, rubric, revision)
    return SavedMarks(revision, marking.sheets(mine.values(), rubric))


def _write(
    mine: Mapping[int, Scorecard],
    marks: Mapping[int, Mapping[str, Mark]],
    rubric: Rubric,
    revision: int | None,
) -> int:
    if not marks.keys() <= mine.keys():
        raise DomainError("That offer is not yours to mark in this round.")
    cards = [mine[pk] for pk in marks]
    if any(card.is_submitted and marks[card.offer_id] for card in cards):
        raise DomainError("You have submitted these marks, and submitted marks never change.")
    changed = []
    for card in cards:
        draft = dict(card.draft)
        for key, given in marks[card.offer_id].items():
            if key not in card.criteria:
                raise DomainError(f"“{key}” is not a criterion to mark for {card.offer}.")
            if not rubric.criterion(key):
                raise StaleEdit(f"{_last_name(card, key)} is no longer scored. Reload the page.")
            draft[key] = draft.get(key, Mark().to_json()) | given.model_dump(exclude_unset=True)
        if draft != card.draft:
            changed.append((card, draft))
    # Marks that are stored already are a retry, whatever its revision.
    if changed:
        require_revision(revision, marking.revision(cards), "Your scorecard")
    for card, draft in changed:
        card.draft, card.revision = draft, card.revision + 1
        card.save(update_fields=["draft", "revision"])
    return marking.revision(cards)


def _last_name(card: Scorecard, key: str) -> str:
    versions = RubricVersion.objects.filter(purchase=card.round.purchase_id).order_by("-pk")
    return next((item.name for row in versions if (item := row.rubric.criterion(key))), key)


@transaction.atomic
def submit(*, actor: User, round: Round, revision: int | None = None) -> None:
    """All of the scorer's scorecards at once. `revision` is that of the marks that they checked."""
    purchase = round.purchase
    begin(actor, purchase, Role.SCORER)
    mine = access.own_scorecards(actor, round)
    if all(card.is_submitted for card in mine):
        raise DomainError("You have submitted your marks already.")
    if revision is not None:
        require_revision(revision, marking.revision(mine), "Your scorecard")
    sheets = marking.sheets(
        [card for card in mine if not card.is_submitted], access.rubric(purchase)
    )
    if lacking := [cell for sheet in sheets for cell in sheet.cells if cell.lack]:
        faults = {
            cell.name: f"{cell.offer}, {cell.criterion.name}: {cell.lack}." for cell in lacking
        }
        more = f" {len(faults) - 1} more are unfinished." if len(faults) > 1 else ""
        raise DomainError(next(iter(faults.values())) + more, fields=faults)
    commitments = {}
    for sheet in sheets:
        content = {cell.criterion.key: canonical.jsonable(cell.given) for cell in sheet.cells}
        submission = Submission.objects.create(
            scorecard=sheet.card, content=content, salt=canonical.new_salt()
        )
        commitments[sheet.card.offer_id] = submission.commitment
    Scorecard.objects.filter(pk__in=[sheet.card.pk for sheet in sheets]).update(draft={})
    summary = f"submitted their marks in round {round.number}"
    log(actor, purchase, "scoring.submitted", summary, round=round.number, commitments=commitments)
    replacing = lapses.waiting(round).filter(scorer=actor, offers__in=commitments).distinct()
    lapses.lapse(replacing, f"{actor} has submitted their marks.")
    rounds.open_if_complete(round)


# Released names.
Saved = SavedMarks
