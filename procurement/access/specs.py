"""A spec is read by the members of its purchase."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from core.models import User
from procurement import access
from procurement.models import Purchase, Role, SpecDraft, SpecVersion
from procurement.models.specs import ModelRelease, SpecComment


def source(user: User, purchase: Purchase, number: int | None) -> SpecVersion | SpecDraft:
    """A version by its number, or else the draft."""
    access.require(user, purchase)
    return purchase.spec_draft if number is None else access.spec_version(user, purchase, number)


def versions(user: User) -> QuerySet[SpecVersion]:
    """What the person can reuse, the newest first."""
    mine = SpecVersion.objects.filter(access.is_member(user)).select_related("purchase")
    return mine.defer("purchase__questions").prefetch_related("releases").order_by("-pk")


def comments(user: User, purchase: Purchase) -> QuerySet[SpecComment]:
    access.require(user, purchase)
    return purchase.spec_comments.select_related("author", "resolved_by")


def comment(user: User, pk: int) -> SpecComment:
    """The comment, if the person may resolve it."""
    found = access.owned(user, SpecComment.objects.all(), pk, path="purchase")
    require_resolver(user, found)
    return found


def require_resolver(user: User, comment: SpecComment) -> None:
    if comment.author_id != user.pk and not access.is_lead(user, comment.purchase):
        raise PermissionDenied("A comment is resolved by its author or a lead.")


def release(user: User, pk: int) -> ModelRelease:
    """The model release, if the person may unlink it from the spec."""
    found = access.owned(user, ModelRelease.objects.all(), pk, path="version__purchase")
    access.require(user, found.version.purchase, Role.LEAD)
    return found
