"""The team's own question banks, and the questions that one purchase asks."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from core import canonical
from core.errors import DomainError
from core.models import User
from core.services import audit
from procurement.access import banks as bank_access
from procurement.models import Purchase, Role
from procurement.models.banks import QuestionBank
from procurement.rules.bank_editing import require_standard, with_options_of
from procurement.rules.questions import Bank
from procurement.selectors import defaults
from procurement.services.purchases import method_is_fixed
from procurement.services.transactions import begin, log, require_revision

CHANGED = "questions.changed"


@transaction.atomic
def create(*, actor: User, bank: Bank) -> QuestionBank:
    if not actor.is_active:
        raise PermissionDenied("Your account is deactivated.")
    require_standard(bank.parts, defaults.standard_parts())
    created = QuestionBank.objects.create(content=bank.to_json(), owner=actor)
    _log(actor, "bank.created", "made", created)
    return created


@transaction.atomic
def save(*, actor: User, stored: QuestionBank, bank: Bank, revision: int) -> None:
    _begin(actor, stored)
    require_standard(bank.parts, defaults.standard_parts())
    if bank != stored.document:
        require_revision(revision, stored.revision, "The bank")
        stored.content, stored.saved_at = bank.to_json(), timezone.now()
        stored.revision += 1
        stored.save()
        _log(actor, "bank.changed", "changed", stored)


@transaction.atomic
def delete(*, actor: User, stored: QuestionBank) -> None:
    _begin(actor, stored)
    _log(actor, "bank.deleted", "deleted", stored)
    stored.delete()


@transaction.atomic
def set_questions(*, actor: User, purchase: Purchase, bank: Bank, revision: int) -> None:
    begin(actor, purchase, Role.LEAD)
    require_unfixed(purchase)
    require_standard(bank.parts, defaults.standard_parts())
    if purchase.spec:
        bank = with_options_of(purchase.spec.document, bank, defaults.standard_parts())
    if bank != purchase.bank:
        require_revision(revision, questions_revision(purchase), "The list of questions")
    store_questions(actor, purchase, bank)


def store_questions(actor: User, purchase: Purchase, bank: Bank) -> None:
    """Under the purchase's lock."""
    if bank != purchase.bank:
        purchase.questions = bank.to_json()
        purchase.save()
        summary = f"changed the questions, of which there are now {len(bank.questions)}"
        log(actor, purchase, CHANGED, summary, hash=canonical.digest(bank))


def questions_revision(purchase: Purchase) -> int:
    return purchase.chain.entries.filter(action=CHANGED).count() + 1


def require_unfixed(purchase: Purchase) -> None:
    if method_is_fixed(purchase):
        raise DomainError(
            "The questions are fixed once the criteria are locked, an RFP is issued or an offer "
            "is in, so that every vendor answers the same ones."
        )


def _begin(actor: User, stored: QuestionBank) -> None:
    audit.lock_installation()
    try:
        stored.refresh_from_db()
    except QuestionBank.DoesNotExist as error:
        raise DomainError("This bank was deleted.") from error
    bank_access.require_editor(actor, stored)


def _log(actor: User, action: str, verb: str, stored: QuestionBank) -> None:
    audit.append(
        actor=actor,
        chain_id=audit.lock_installation().pk,
        action=action,
        summary=f"{verb} the question bank “{stored}”",
        data={"bank": stored.pk, "hash": canonical.digest(stored.document)},
    )
