"""Administrators manage destinations. A purchase's team reads what is sent about it."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from core.models import User
from messaging.models import Destination, Message
from messaging.selectors import with_levels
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


def audiences(user: User, purchase: Purchase) -> QuerySet[Any]:
    access.require(user, purchase)
    return with_levels(purchase.pk)


def sent_about(user: User, purchase: Purchase) -> QuerySet[Message]:
    access.require(user, purchase)
    return Message.objects.filter(purchase=purchase).select_related("destination")
