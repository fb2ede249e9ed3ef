"""Who may read what in scoring. Sealed marks leave the database only by `_own`."""

from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from core.db.prefetching import prefetch
from core.models import User
from procurement import access
from procurement.models import Declaration, Offer, Purchase, Role, Stage
from procurement.rules.spec import Level
from procurement.selectors import defaults
from scorecards.models import CriteriaDraft, Referral, Round, RoundChange, SavedRubric, Scorecard
from scorecards.rules.rubric import Rubric
from scorecards.selectors import presets, results

DECLARE_FIRST = "Declare any conflict of interest before you mark. Open Scoring to do that."
ROUND_PREFETCH = (
    "scorecards__offer__vendor",
    "changes__asked_by",
    "changes__decided_by",
    "changes__offers",
)


def purchase(user: User, pk: int, *needed: Role, stage: Stage = Stage.SCORING) -> Purchase:
    found = access.purchase(user, pk, *needed)
    if not found.has_stage(stage):
        raise Http404
    return found


def draft(purchase: Purchase) -> CriteriaDraft:
    """The defaults, unsaved, until the lead changes something."""
    if saved := CriteriaDraft.objects.filter(purchase=purchase).first():
        return saved
    required = [gate.number for gate in defaults.gates() if gate.level == Level.REQUIRED]
    locked, content = purchase.criteria, presets.rubrics()[presets.DEFAULT].to_json()
    return CriteriaDraft(
        purchase=purchase,
        required_gates=locked.required_gates if locked else required,
        content=content,
    )


def rubric(purchase: Purchase) -> Rubric:
    """The locked rubric, for what cannot exist without one."""
    if found := results.rubric_of(purchase):
        return found
    raise Http404


def saved_rubrics(user: User) -> QuerySet[SavedRubric]:
    """Every colleague's."""
    return SavedRubric.objects.select_related("saved_by")


def saved_rubric(user: User, pk: int) -> SavedRubric:
    return get_object_or_404(saved_rubrics(user), pk=pk)


def starting_rubrics(user: User) -> dict[str, Rubric]:
    """The presets by key, then the saved rubrics by id."""
    return presets.rubrics() | {str(item.pk): item.rubric for item in saved_rubrics(user)}


def starting_rubric(user: User, key: str) -> Rubric:
    if found := starting_rubrics(user).get(key):
        return found
    raise Http404


def may_remove(user: User, saved: SavedRubric) -> bool:
    return user.is_admin or user == saved.saved_by


def declarations(user: User, purchase: Purchase) -> QuerySet[Declaration]:
    access.require(user, purchase)
    rows = Declaration.objects.filter(offer__purchase=purchase)
    return rows.select_related("person", "offer__vendor")


def declares(user: User, purchase: Purchase) -> bool:
    """Whether the person must declare interests: a scorer, or whoever settles a deadlock."""
    return (
        Role.SCORER in access.roles(user, purchase)
        or Referral.objects.filter(offer__purchase=purchase, referee=user).exists()
    )


def require_declarer(user: User, purchase: Purchase) -> None:
    access.require(user, purchase, *([] if declares(user, purchase) else [Role.SCORER]))


def purchase_to_declare(user: User, pk: int) -> Purchase:
    found = access.purchase(user, pk)
    require_declarer(user, found)
    return found


def undeclared(user: User, purchase: Purchase) -> QuerySet[Offer]:
    return access.offers(user, purchase).exclude(declarations__person=user)


def rounds(user: User, purchase: Purchase) -> QuerySet[Round]:
    access.require(user, purchase)
    return purchase.scoring_rounds.prefetch_related(*ROUND_PREFETCH)


def loaded_rounds(user: User, purchase: Purchase) -> list[Round]:
    """All of `rounds`, as the purchase's own instances."""
    access.require(user, purchase)
    prefetch([purchase], *(f"scoring_rounds__{name}" for name in ROUND_PREFETCH))
    return list(purchase.scoring_rounds.all())


def scoring_round(user: User, pk: int, *needed: Role) -> Round:
    found = access.owned(user, Round.objects.all(), pk, path="purchase")
    access.require(user, found.purchase, *needed)
    return found


def round_to_save_in(user: User, pk: int) -> Round:
    """The round with nothing else loaded, for an autosave. The service checks the role."""
    rounds = Round.objects.select_related("purchase").order_by()
    if found := rounds.filter(pk=pk, purchase__memberships__person=user)[:1]:
        return found[0]
    raise Http404


def offers_named(purchase: Purchase, pks: Iterable[int]) -> list[Offer]:
    """For ids in a request's body."""
    return [get_object_or_404(purchase.offers.all(), pk=pk) for pk in sorted(set(pks))]


def person_in(user: User, round: Round, pk: int) -> User:
    """A colleague, or one of the round's people who has since left the team."""
    for card in round.scorecards.all():
        if card.reconciler.pk == pk:
            return card.reconciler
    return access.colleague(user, round.purchase, pk)


def round_change(user: User, pk: int) -> RoundChange:
    return access.owned(user, RoundChange.objects.all(), pk, path="round__purchase")


def decidable_change(user: User, pk: int) -> RoundChange:
    """For an approver, or for whoever asked and may take it back."""
    found = round_change(user, pk)
    if user != found.asked_by:
        access.require(user, found.round.purchase, Role.APPROVER)
    return found


def own_scorecards(user: User, round: Round) -> list[Scorecard]:
    """What this person has to mark in the round, with the right to read `own_marks`."""
    access.require(user, round.purchase, Role.SCORER)
    cards = prefetch(own_drafts(user, round), "offer__vendor", "offer__current")
    for card in cards:
        card.scorer = user
        card.offer.purchase = round.purchase
    return cards


def own_drafts(user: User, round: Round) -> list[Scorecard]:
    """The same without their offers, for a service that has checked the person's role."""
    return _own(user, round.scorecards.select_related(None).select_related("submission"))


def _own(user: User, rows: QuerySet[Scorecard]) -> list[Scorecard]:
    mine = rows.filter(scorer=user, state=Scorecard.State.ACTIVE, recused=False)
    cards = list(mine.order_by("offer_id"))
    if not cards:
        raise PermissionDenied("You have no scorecard in this round.")
    declared = Declaration.objects.filter(person=user, offer__in=[it.offer_id for it in cards])
    if declared.count() < len(cards):
        raise PermissionDenied(DECLARE_FIRST)
    return cards


def result(user: User, pk: int) -> results.Result:
    if found := results.of_offer(access.offer(user, pk)):
        return found
    raise Http404


def require_decider(user: User, result: results.Result) -> None:
    """Its scorers and their deputies; or, in a deadlock, the third person alone."""
    purchase = result.offer.purchase
    if result.referral:
        if user != result.referral.referee:
            raise PermissionDenied(f"This offer is with {result.referral.referee}, to settle.")
        access.require(user, purchase)
        if not result.is_declared_by(user):
            raise PermissionDenied(DECLARE_FIRST)
    else:
        require_reconciler(user, result)


def may_decide(user: User, result: results.Result) -> bool:
    """Whether a page should offer this person the agreeing and confirming."""
    try:
        require_decider(user, result)
    except PermissionDenied:
        return False
    return result.offer.purchase.is_open and result.is_open


def require_reconciler(user: User, result: results.Result) -> None:
    access.require(user, result.offer.purchase, Role.SCORER)
    blind = [card.scorer for card in result.cards if card.counts and card.round.is_blind]
    if user not in result.reconcilers + blind:
        raise PermissionDenied("This is for the scorers of the offer, or their deputies.")
    if not result.is_declared_by(user):
        raise PermissionDenied(DECLARE_FIRST)


def require_all_declared(user: User, purchase: Purchase) -> None:
    """For pages and exports that show the marks of every offer."""
    for offer in undeclared(user, purchase).filter(scorecards__isnull=False)[:1]:
        access.require_declared(user, offer)
