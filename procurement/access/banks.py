"""Everybody reads every bank. One of the team's own is changed by its owner or an administrator."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from core.models import User
from procurement.models.banks import QuestionBank
from procurement.rules.questions import Bank
from procurement.selectors import defaults


def stored() -> QuerySet[QuestionBank]:
    return QuestionBank.objects.select_related("owner")


def own() -> list[QuestionBank]:
    return list(stored())


def everything() -> dict[str, Bank]:
    """All banks, by their part of a URL: a standard bank's name, or an id."""
    shipped = {key: defaults.bank(key) for key in defaults.BANKS}
    return shipped | {str(item.pk): item.document for item in own()}


def standard(name: str) -> Bank:
    if name not in defaults.BANKS:
        raise Http404
    return defaults.bank(name)


def bank(pk: int) -> QuestionBank:
    return get_object_or_404(QuestionBank.objects.select_related("owner"), pk=pk)


def editable(user: User, pk: int) -> QuestionBank:
    found = bank(pk)
    require_editor(user, found)
    return found


def may_edit(user: User, bank: QuestionBank) -> bool:
    return user.is_active and (user.is_admin or bank.owner_id == user.pk)


def require_editor(user: User, bank: QuestionBank) -> None:
    if not may_edit(user, bank):
        raise PermissionDenied(f"This bank is {bank.owner}'s. Make a copy to change it.")
