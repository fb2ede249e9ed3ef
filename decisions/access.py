"""Who may read a decision, its records and its letters."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from core.errors import DomainError
from core.models import StoredFile, User
from decisions.models import Debrief, Decision, EarlierEvidence, EarlierJudgement, Record, Statement
from procurement import access
from procurement.models import Contract, Offer, Purchase, Role, Stage, Vendor
from procurement.selectors import offer_eligibility


def decisions(user: User, purchase: Purchase) -> QuerySet[Decision]:
    require_reader(user, purchase)
    return purchase.decisions.prefetch_related("signers", "approvals__person")


def decision(user: User, pk: int, *needed: Role) -> Decision:
    found = access.owned(user, Decision.objects.all(), pk, path="purchase")
    access.require(user, found.purchase, *needed)
    require_reader(user, found.purchase)
    return found


def further_order(user: User, pk: int) -> Decision:
    found = decision(user, pk)
    if not found.is_further_order:
        raise Http404
    return found


def contracts(user: User, purchase: Purchase) -> QuerySet[Contract]:
    require_reader(user, purchase)
    return Contract.objects.filter(offer__purchase=purchase).select_related("offer__vendor")


def decision_to_sign(user: User, pk: int) -> Decision:
    found = decision(user, pk, Role.APPROVER)
    require_signer(user, found)
    return found


def require_signer(user: User, decision: Decision) -> None:
    if not decision.signers.filter(pk=user.pk).exists():
        raise PermissionDenied("This proposal names other approvers. A lead can replace one.")


def may_read(user: User, purchase: Purchase) -> bool:
    """A decision shows every offer, so a scorer first declares their interests in each."""
    access.require(user, purchase)
    if not (purchase.is_open and purchase.has_stage(Stage.SCORING)):
        return True
    if not access.must_declare(user, purchase):
        return True
    # Nobody can sign what they may not read.
    if Role.APPROVER in access.roles(user, purchase) and purchase.decisions.all():
        return True
    return all(
        any(each.person_id == user.pk for each in offer.declarations.all())
        for offer in offer_eligibility.received(purchase)
    )


def require_reader(user: User, purchase: Purchase) -> None:
    if not may_read(user, purchase):
        raise PermissionDenied("As a scorer, you first declare your interests, under Scoring.")


def records(user: User, purchase: Purchase) -> QuerySet[Record]:
    access.require(user, purchase)
    return _records().filter(decision__purchase=purchase)


def record(user: User, pk: int, *needed: Role) -> Record:
    found = access.owned(user, _records(), pk, path="decision__purchase")
    access.require(user, found.decision.purchase, *needed)
    return found


def record_with_hash(sha256: str) -> Record | None:
    """Anybody with the file may learn whether it is superseded, but not by what."""
    return _records().filter(file__sha256=sha256).first()


def statement_with_hash(sha256: str) -> Statement | None:
    return Statement.objects.filter(file__sha256=sha256).first()


def statements(user: User, purchase: Purchase) -> QuerySet[Statement]:
    access.require(user, purchase)
    return purchase.statements.select_related("job", "file", "issued_by")


def statement(user: User, pk: int) -> Statement:
    return access.owned(user, Statement.objects.select_related("file"), pk, path="purchase")


def statement_file(user: User, pk: int) -> StoredFile:
    if file := statement(user, pk).file:
        return file
    raise DomainError("This is not sealed yet.")


def debriefed_offer(user: User, pk: int, *needed: Role) -> Offer:
    """An offer that was in the running."""
    found = access.owned(user, Offer.objects.all(), pk, path="purchase")
    access.require(user, found.purchase, *needed)
    if not found.is_received:
        raise Http404
    return found


def released_debrief(offer: Offer) -> Debrief | None:
    """For the team, or for the vendor whose link led to the offer."""
    return offer.debriefs.last()


def earlier_judgements(user: User, offer: Offer) -> QuerySet[EarlierJudgement]:
    """For an offer that came through `gated_offer`. Counsel gets their own gates alone."""
    rows = offer.earlier_judgements.select_related("judged_by").prefetch_related("evidence__file")
    if access.is_limited(user, offer.purchase):
        return rows.filter(gate__in=access.judgeable_gates(user, offer.purchase))
    return rows


def earlier_evidence(user: User, pk: int) -> StoredFile:
    rows = EarlierEvidence.objects.select_related("file")
    found = access.owned(user, rows, pk, path="judgement__offer__purchase")
    offer = access.gated_offer(user, found.judgement.offer_id)
    if access.is_limited(user, offer.purchase):
        access.require_judge(user, offer.purchase, [found.judgement.gate])
    return found.file


def vendor(user: User, pk: int) -> Vendor:
    return get_object_or_404(access.vendors(user), pk=pk)


def _records() -> QuerySet[Record]:
    related = ("file", "decision", "superseded_by")
    return Record.objects.select_related(*related).defer("decision__text")
