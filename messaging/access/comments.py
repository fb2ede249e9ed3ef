"""A comment is for those who may see its subject, unless it would unblind a scorer or reviewer."""

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from core.models import User
from messaging.models import Comment, CommentMention, Subject
from pilots import access as pilots
from pilots.models import Delivery, ReviewItem
from pilots.selectors import review_queue
from procurement import access
from procurement.access import limited
from procurement.models import GateAssignment, Purchase, Role, Stage
from procurement.rules import gates
from scorecards.models import Scorecard


def offer_subject(user: User, offer_id: int) -> Subject:
    return Subject(access.offer(user, offer_id))


def gate_subject(user: User, offer_id: int, number: int) -> Subject:
    if number not in gates.NUMBERS:
        raise Http404
    offer = access.gated_offer(user, offer_id)
    access.require_readable_gates(user, offer.purchase, [number])
    return Subject(offer, gate=number)


def episode_subject(user: User, episode_id: int) -> Subject:
    episode = pilots.episode(user, episode_id)
    return Subject(episode.delivery.offer, episode=episode)


def audience(subject: Subject) -> list[User]:
    """The active people who may see the subject."""
    purchase = subject.offer.purchase
    declared = set(subject.offer.declarations.values_list("person", flat=True))

    def may_see(person: User) -> bool:
        if access.is_limited(person, purchase):
            is_counsel = Role.COUNSEL in access.roles(person, purchase)
            return is_counsel and subject.gate in access.readable_gates(person, purchase)
        return person.pk in declared or not access.must_declare(person, purchase)

    return sorted(filter(may_see, purchase.team), key=lambda person: (person.name, person.pk))


def thread(user: User, subject: Subject) -> QuerySet[Comment]:
    found = readable(user, subject.comments).select_related("author")
    return found.prefetch_related("mentions__person")


def readable(user: User, among: QuerySet[Comment]) -> QuerySet[Comment]:
    found = among.filter(_in_reach(user))
    deliveries = Delivery.objects.filter(
        pk__in=found.exclude(author=user).values("delivery"),
        state=Delivery.State.OPEN,
        offer__purchase__in=user.memberships.filter(role__in=pilots.HANDLERS).values("purchase"),
    ).select_related("offer__purchase")
    reviewing = [each.pk for each in deliveries if is_reviewing(user, each)]
    return found.filter(Q(author=user) | ~(_held_for_scoring(user) | Q(delivery__in=reviewing)))


def comment(user: User, pk: int) -> Comment:
    """To act on, and not to show: it may be held back from this person."""
    found = access.owned(user, Comment.objects.all(), pk, path="offer__purchase")
    if not Comment.objects.filter(_in_reach(user), pk=pk).exists():
        raise PermissionDenied("This comment is on something that you cannot see.")
    return found


def require_author(user: User, comment: Comment) -> None:
    if comment.author_id != user.pk:
        raise PermissionDenied("Only its author can delete a comment.")


def mentions(user: User) -> QuerySet[CommentMention]:
    """Those on the person's Home, newest first."""
    mine = CommentMention.objects.filter(person=user, dismissed=False)
    comments = readable(user, Comment.objects.filter(pk__in=mine.values("comment")))
    related = ("author", "episode", "offer__vendor", "offer__purchase")
    return mine.filter(comment__in=comments).select_related(*(f"comment__{it}" for it in related))


def blind_scorecards(user: User) -> QuerySet[Scorecard]:
    """Those whose marks the person is giving, or has given, in a round that is still blind."""
    cards = Scorecard.objects.filter(scorer=user, recused=False, round__opened_at=None)
    return cards.filter(state=Scorecard.State.ACTIVE)


def opened_scorecards() -> QuerySet[Scorecard]:
    """The marks of a dropped offer never open."""
    opened = Scorecard.objects.filter(round__opened_at__isnull=False)
    return opened.exclude(state=Scorecard.State.DROPPED)


def is_scorer(user: User, purchase: Purchase) -> bool:
    return purchase.has_stage(Stage.SCORING) and Role.SCORER in access.roles(user, purchase)


def is_reviewing(user: User, delivery: Delivery) -> bool:
    """It covers every episode of the delivery. Singling some out would show which are gold."""
    kinds = (ReviewItem.Kind.SAMPLE, ReviewItem.Kind.CALIBRATION)
    return pilots.may_handle(user, delivery) and (
        review_queue.is_blind(user, delivery)
        or any(review_queue.waiting(user, delivery, kind).exists() for kind in kinds)
    )


def _in_reach(user: User) -> Q:
    counsels = user.memberships.filter(role=Role.COUNSEL)
    alone = counsels.exclude(purchase__in=limited.read_in_full(user)).values("purchase")
    given = GateAssignment.objects.filter(
        person=user, purchase__in=alone, purchase=OuterRef("offer__purchase"), gate=OuterRef("gate")
    )
    return Q(offer__in=access.offers_in_reach(user)) | Q(Exists(given))


def _held_for_scoring(user: User) -> Q:
    has_opened = Exists(opened_scorecards().filter(pk=OuterRef("scorecard")))
    sealed_with_marks = Q(scorecard__isnull=False) & ~Q(has_opened)
    marking = blind_scorecards(user).filter(offer=OuterRef("offer"))
    # Anybody else might be passing on what the other scorer thinks.
    during_my_round = Exists(marking.filter(round__started_at__lte=OuterRef("made_at")))
    opened = Exists(opened_scorecards().filter(offer=OuterRef("offer")))
    scoring = user.memberships.filter(role=Role.SCORER, purchase__state=Purchase.State.OPEN)
    may_yet_mark = Q(offer__purchase__in=scoring.values("purchase")) & ~Q(opened)
    from_other_scorer = Q(by_scorer=True) & (may_yet_mark | Q(Exists(marking)))
    return sealed_with_marks | Q(during_my_round) | from_other_scorer
