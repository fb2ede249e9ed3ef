"""What lets the pages of other apps show comments and mentions without importing this one."""

from collections import Counter
from typing import Any

from django import template
from django.template.loader import render_to_string

from core.db.prefetching import prefetch
from core.http.requests import page_of
from messaging.access import comments as access
from messaging.forms.comments import NewCommentForm
from messaging.models import Destination, Subject
from pilots.models import Episode
from procurement.access import is_limited
from procurement.models import Offer, Purchase

register = template.Library()


@register.simple_tag(takes_context=True)
def comment_thread(
    context: template.RequestContext,
    offer: Offer,
    gate: int | None = None,
    episode: Episode | None = None,
    form: NewCommentForm | None = None,
) -> str:
    """In an inclusion tag, components would get no CSRF token."""
    request: Any = context.request
    user, purchase, subject = request.user, offer.purchase, Subject(offer, gate, episode)
    prefetch([purchase], "memberships", *(["gate_assignments"] if gate else []))
    audience = access.audience(subject)
    names = Counter(person.name.casefold() for person in purchase.team)
    others = [person for person in audience if person != user]
    is_scorer = purchase.is_open and access.is_scorer(user, purchase)
    thread = {
        "subject": subject,
        "comments": access.thread(user, subject),
        "form": form or NewCommentForm(),
        "may_write": purchase.state != Purchase.State.CANCELLED,
        "handles": [it.name if names[it.name.casefold()] == 1 else it.email for it in others],
        "counsel": [person for person in others if is_limited(person, purchase)],
        "is_marking": is_scorer and access.blind_scorecards(user).filter(offer=offer).exists(),
        "is_yet_to_mark": is_scorer and not access.opened_scorecards().filter(offer=offer).exists(),
        "is_reviewing": episode and access.is_reviewing(user, episode.delivery),
    }
    return render_to_string("messaging/thread.html", thread, request)


@register.simple_tag(takes_context=True)
def my_mentions(context: template.RequestContext) -> Any:
    request: Any = context.request
    return page_of(request, access.mentions(request.user), size=10, name="mentions")


@register.simple_tag
def destination_count() -> int:
    return Destination.objects.count()
