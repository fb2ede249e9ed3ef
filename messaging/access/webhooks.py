"""Administrators manage destinations. A purchase's team reads what is sent about it."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404

from core.models import User
from messaging.models import Destination, Message, Sharing
from procurement import access
from procurement.models import Purchase


def require_admin(user: User) -> None:
    if not (user.is_admin and user.is_active):
        raise PermissionDenied("Only an administrator can manage webhooks and Slack messages.")


def destinations(user: User) -> QuerySet[Destination]:
    """Each with `last_state`, that of its latest message."""
    require_admin(user)
    latest = Message.objects.filter(destination=OuterRef("pk")).values("state")[:1]
    return Destination.objects.annotate(last_state=Subquery(latest))


def destination(user: User, pk: int) -> Destination:
    return get_object_or_404(destinations(user), pk=pk)


def log(user: User, destination: Destination) -> QuerySet[Message]:
    require_admin(user)
    return destination.messages.defer("text", "body").prefetch_related("attempts")


def message(user: User, pk: int) -> Message:
    require_admin(user)
    return get_object_or_404(Message, pk=pk)


def with_levels(purchase_id: int) -> QuerySet[Any]:
    """Every destination, with the `level` at which it hears of the purchase."""
    chosen = Sharing.objects.filter(purchase=purchase_id, destination=OuterRef("pk"))
    level = Coalesce(Subquery(chosen.values("level")), Value(Sharing.DEFAULT.value))
    return Destination.objects.annotate(level=level)


def audiences(user: User, purchase: Purchase) -> QuerySet[Any]:
    access.require(user, purchase)
    return with_levels(purchase.pk)


def sent_about(user: User, purchase: Purchase) -> QuerySet[Message]:
    access.require(user, purchase)
    return Message.objects.filter(purchase=purchase).select_related("destination")
