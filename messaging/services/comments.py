"""Comments on offers, gates and episodes, and telling those whom they mention."""

from datetime import timedelta

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from core.db.prefetching import prefetch
from core.errors import DomainError
from core.models import User
from core.services import mail
from decisions.models import Decision
from messaging.access import comments as access
from messaging.models import Comment, CommentMention, Subject
from messaging.rules import mentions
from pilots.models import Episode
from procurement.access import GATE_ROLES
from procurement.services.transactions import begin, log

#: The same words again within this time are the same comment, sent twice.
REPEAT = timedelta(minutes=5)
#: A mention that is held back for longer shows on Home, and is not mailed.
MAILED_WITHIN = timedelta(days=60)


@transaction.atomic
def add(*, actor: User, subject: Subject, text: str) -> Comment:
    """Whoever may see the subject may, also after the decision."""
    offer, episode, text = subject.offer, subject.episode, text.strip()
    begin(actor, offer.purchase, *GATE_ROLES, after_decision=True)
    prefetch([offer.purchase], "memberships", "gate_assignments")
    audience = access.audience(subject)
    if actor not in audience:
        raise PermissionDenied("You can comment only on what you can see.")
    if not text:
        raise DomainError.at("text", "Write the comment.")
    if episode and not Episode.objects.filter(pk=episode.pk).exists():
        raise DomainError("The clips have been grouped again, and this episode is gone.")
    last = subject.comments.filter(author=actor, made_at__gte=timezone.now() - REPEAT).last()
    if last and last.text == text:
        return last
    people = [each for each in _mentioned(subject, text, audience) if each != actor]
    # Answering a mention deals with it.
    answered = access.mentions(actor).filter(comment__in=subject.comments)
    CommentMention.objects.filter(pk__in=[each.pk for each in answered]).update(dismissed=True)
    comment = Comment.objects.create(
        offer=offer,
        gate=subject.gate,
        episode=episode,
        episode_name=episode.name if episode else "",
        delivery=episode.delivery if episode else None,
        author=actor,
        by_scorer=access.is_scorer(actor, offer.purchase),
        scorecard=access.blind_scorecards(actor).filter(offer=offer).last(),
        text=text,
    )
    CommentMention.objects.bulk_create(CommentMention(comment=comment, person=p) for p in people)
    _log(actor, comment, "comment.added", "commented on")
    _tell(comment.mentions.all())
    return comment


@transaction.atomic
def delete(*, actor: User, comment: Comment) -> None:
    begin(actor, comment.offer.purchase, *GATE_ROLES, after_decision=True)
    access.require_author(actor, comment)
    if Comment.objects.filter(pk=comment.pk).delete()[0]:
        _log(actor, comment, "comment.deleted", "deleted their comment on")


def dismiss(*, actor: User, comment: Comment) -> None:
    comment.mentions.filter(person=actor).update(dismissed=True)


def tell_released() -> None:
    """Mail the mentions that were held back, once their people may read them."""
    _tell(CommentMention.objects.filter(comment__made_at__gt=timezone.now() - MAILED_WITHIN))


def _mentioned(subject: Subject, text: str, audience: list[User]) -> list[User]:
    everybody = User.objects.filter(is_active=True).in_bulk()
    candidates = [mentions.Candidate(pk, it.name, it.email) for pk, it in everybody.items()]
    team = {person.pk for person in subject.offer.purchase.team}
    people = [everybody[pk] for pk in mentions.find(text, candidates, team)]
    for person in people:
        if person not in audience:
            raise DomainError.at(
                "text", f"{person} can't see this page, so you can't mention them. Remove the @."
            )
    return people


def _tell(among: QuerySet[CommentMention]) -> None:
    untold = among.filter(told=False, dismissed=False)
    for person in User.objects.filter(pk__in=untold.values("person"), is_active=True):
        for mention in access.mentions(person).filter(pk__in=untold):
            _mail(person, mention)


@transaction.atomic
def _mail(person: User, mention: CommentMention) -> None:
    is_first = CommentMention.objects.filter(pk=mention.pk, told=False).update(told=True)
    if is_first and person.has_joined and person.wants_mail:
        context = {
            "comment": mention.comment,
            "site": settings.SITE_URL,
            "account": mail.absolute(reverse("account")),
        }
        mail.send_later(to=person.email, template="mention", context=context)


def _log(actor: User, comment: Comment, action: str, verb: str) -> None:
    """Every member reads the chain, so it gets neither the words nor which episode."""
    purchase, delivery = comment.offer.purchase, comment.delivery
    about = f"an episode of {delivery.in_words}" if delivery else comment.subject
    entry = log(actor, purchase, action, f"{verb} {about}", comment=comment.pk)
    # A comment changes nothing that a proposal rests on.
    checked = purchase.decisions.filter(state__in=Decision.LIVE, checked_length=entry.number - 1)
    checked.update(checked_length=entry.number)
