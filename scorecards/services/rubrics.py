"""Drafting and locking the criteria, and keeping rubrics for other purchases."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from core import canonical
from core.errors import DomainError
from core.models import User
from procurement.models import Criteria, Purchase, Role, Stage
from procurement.services import criteria
from procurement.services.transactions import begin, require_revision
from scorecards import access
from scorecards.models import CriteriaDraft, RubricVersion, SavedRubric
from scorecards.rules import editing
from scorecards.rules.rubric import Rubric
from scorecards.selectors import results


@transaction.atomic
def save_draft(
    *,
    actor: User,
    purchase: Purchase,
    revision: int,
    required_gates: Collection[int] | None = None,
    rubric: Rubric | None = None,
) -> CriteriaDraft:
    """What is left out stays as it is."""
    begin(actor, purchase, Role.LEAD, stage=Stage.CRITERIA)
    draft = access.draft(purchase)
    before = (draft.required_gates, draft.content)
    if required_gates is not None:
        draft.required_gates = criteria.checked_gates(required_gates)
    if rubric:
        draft.content = rubric.to_json()
    if (draft.required_gates, draft.content) != before:
        require_revision(revision, draft.revision, "The draft")
        draft.revision += 1
        draft.save()
    return draft


@transaction.atomic
def lock(
    *, actor: User, purchase: Purchase, revision: int, reason: str = "", wording_only: bool = False
) -> Criteria:
    """Freeze the draft. After the first time it is an amendment, unless it is `wording_only`."""
    begin(actor, purchase, Role.LEAD, stage=Stage.CRITERIA)
    draft = access.draft(purchase)
    require_revision(revision, draft.revision, "The draft")
    if gaps := draft.gaps:
        raise DomainError(" ".join(gaps))
    rubric = draft.lockable
    previous = results.rubric_of(purchase)
    reach = (
        editing.reach(previous, rubric) if previous and rubric else editing.RubricChange([], [], [])
    )
    if wording_only and reach.substance:
        raise DomainError.at("wording_only", f"This is more than wording: {reach.substance[0]}.")
    locked = criteria.lock(
        actor=actor,
        purchase=purchase,
        required_gates=draft.required_gates,
        rubric_hash=canonical.digest(rubric) if rubric else "",
        reason=reason,
        wording_only=wording_only,
        rubric_changes=reach.substance + reach.wording,
        stale_criteria=reach.stale,
    )
    if rubric:
        RubricVersion.objects.create(purchase=purchase, criteria=locked, content=rubric.to_json())
    return locked


def save_to_library(*, actor: User, name: str, rubric: Rubric) -> SavedRubric:
    """Price anchors stay behind: they belong to one purchase, and are not for every colleague."""
    name = " ".join(name.split())
    if not name:
        raise DomainError.at("name", "Give the rubric a name.")
    kept = editing.with_anchors(rubric, None, None).model_copy(update={"title": name})
    try:
        with transaction.atomic():
            return SavedRubric.objects.create(name=name, content=kept.to_json(), saved_by=actor)
    except IntegrityError:
        raise DomainError.at("name", f"A rubric called “{name}” is saved already.") from None


def remove_from_library(*, actor: User, saved: SavedRubric) -> None:
    if not access.may_remove(actor, saved):
        raise PermissionDenied("A rubric is removed by whoever saved it, or an administrator.")
    saved.delete()
