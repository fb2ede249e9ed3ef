"""Appealing rejected episodes, and ruling on appeals. A request is taken whole or not at all."""

from collections.abc import Collection, Sequence
from datetime import date

from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.documents import plain
from core.errors import DomainError, StaleEdit
from core.models import User
from pilots.models import Appeal, AppealRuling, Delivery, Episode, LotAdjustment
from pilots.models.appeals import AppealState
from pilots.selectors import appeals as finding
from pilots.selectors import rejections
from pilots.selectors.episodes import is_restored
from pilots.services import adjustments, results, rulings
from pilots.services.transactions import log, reread
from procurement.models import Role
from procurement.selectors import rivals
from procurement.services import links, notices, transactions
from sheets.words import count, plural, some

Status = Episode.Status


@transaction.atomic
def appeal(
    *,
    actor: User | None,
    delivery: Delivery,
    episodes: Collection[int],
    reason: str,
    received_on: date | None = None,
) -> list[Appeal]:
    """An actor of None is the vendor. A lead enters one that came by mail, on `received_on`."""
    _begin(actor, delivery)
    day = _day_received(delivery, received_on if actor else None)
    chosen, reason = _to_appeal(delivery, set(episodes)), _require(reason)
    explainer = rejections.Explainer(delivery)
    made = Appeal.objects.bulk_create(
        Appeal(
            delivery=delivery,
            episode=episode,
            cause=why.cause or rejections.LABELS[""],
            finding=why.reason,
            reason=reason,
            received_on=day,
            entered_by=actor,
        )
        for episode in chosen
        for why in [explainer.explain(episode)]
    )
    offer, what = delivery.offer, f"{count(len(made), 'episode')} of {delivery.title.lower()}"
    if actor:
        text = f"We have entered your appeal on {what}, and will tell you our ruling."
        notices.tell(offer, subject="We have your appeal", text=text)
        summary = f"entered the appeal of {offer} on {what}"
    else:
        summary = f"appealed {what}"
        notices.tell_leads(offer, summary, path=reverse("appeals", args=[delivery.pk]))
    data = {"episodes": [each.pk for each in chosen], "reason": reason, "received_on": day}
    log(actor or str(offer), delivery, "episode.appealed", summary, **data)
    return made


@transaction.atomic
def rule(
    *, actor: User, delivery: Delivery, appeals: Collection[int], upheld: bool, reason: str
) -> list[AppealRuling]:
    """Final. Upholding overrules the rejection, or adjusts the lot if it is already accepted."""
    _begin(actor, delivery)
    if closed := finding.why_closed(delivery):
        raise DomainError(closed)
    waiting, reason = _to_rule_on(delivery, set(appeals)), _require(reason)
    rivals.require_unnamed(delivery.offer, reason)
    episodes, adjustment = [each.episode for each in waiting], None
    if upheld:
        _require_no_repeat(delivery, episodes)
        if delivery.state == Delivery.State.ACCEPTED:
            adjustment = adjustments.add(actor, delivery, episodes, reason)
        else:
            rulings.record(actor, episodes, True, f"Upheld on appeal: {reason}")
            results.recompute(delivery)
    made = AppealRuling.objects.bulk_create(
        AppealRuling(
            appeal=each, upheld=upheld, reason=reason, adjustment=adjustment, made_by=actor
        )
        for each in waiting
    )
    verb = "upheld" if upheld else "dismissed"
    summary = f"{verb} {count(len(made), 'appeal')} in {delivery.in_words}"
    keys = [each.pk for each in episodes]
    log(actor, delivery, f"episode.appeal_{verb}", summary, episodes=keys, reason=reason)
    if adjustment:
        adjustments.carry_through(adjustment)
        _log_adjustment(actor, adjustment)
    _tell_vendor(delivery, episodes, verb, reason, adjustment)
    return made


def _begin(actor: User | None, delivery: Delivery) -> None:
    """Unlike other changes to a delivery, these are also made to a lot that is accepted."""
    if actor:
        transactions.begin(actor, delivery.purchase, Role.LEAD, after_decision=True)
    else:
        links.begin_as_vendor(delivery.offer, after_decision=True)
    reread(delivery)


def _require(reason: str) -> str:
    if not reason.strip():
        raise DomainError.at("reason", "Give the reason.")
    return reason.strip()


def _day_received(delivery: Delivery, given: date | None) -> date:
    today, period = timezone.localdate(), finding.period(delivery)
    if refusal := period.refusal(given or today):
        is_late = given and not period.barred
        raise DomainError.at("received_on", refusal) if is_late else DomainError(refusal)
    if given and not (finding.shared_on(delivery) or today) <= given <= today:
        raise DomainError.at("received_on", "Give a day between the report's sharing and today.")
    return given or today


def _to_appeal(delivery: Delivery, keys: set[int]) -> list[Episode]:
    if not keys:
        raise DomainError.at("episodes", "Choose the episodes to appeal.")
    allowed = set(rejections.appealable(delivery).values_list("pk", flat=True))
    if refused := keys - allowed:
        lost = rejections.lost(delivery)
        for among, fault in (
            (lost.filter(rejections.is_exact_repeat()), "An exact repeat cannot be appealed"),
            (rejections.shown(delivery), "Already appealed"),
        ):
            if names := [name for pk, name in among.values_list("pk", "name") if pk in refused]:
                raise DomainError.at("episodes", f"{fault}: {_named(names)}.")
        message = f"Only the rejected episodes of {delivery.title.lower()} can be appealed."
        raise DomainError.at("episodes", message)
    found = delivery.episodes.select_related("reading").defer(*rejections.UNREAD).in_bulk(keys)
    return [found[pk] for pk in sorted(found)]


def _to_rule_on(delivery: Delivery, keys: set[int]) -> list[Appeal]:
    if not keys:
        raise DomainError.at("appeals", "Choose the appeals to rule on.")
    if not keys <= set(delivery.appeals.values_list("pk", flat=True)):
        raise DomainError.at("appeals", f"Choose only appeals in {delivery.in_words}.")
    by_key = delivery.appeals.with_state().select_related("episode").in_bulk(keys)
    found = [by_key[pk] for pk in sorted(by_key)]
    if settled := [each.episode.name for each in found if each.state != AppealState.WAITING]:
        raise StaleEdit(f"No longer waiting for a ruling: {_named(settled)}.")
    for each in found:
        each.episode.delivery = delivery
    return found


def _require_no_repeat(delivery: Delivery, episodes: Sequence[Episode]) -> None:
    """No recording counts twice, though the same one was appealed in two lots."""
    repeats = [each for each in episodes if each.checked == Status.REPEAT]
    if not repeats:
        return
    exact = set(delivery.episodes.filter(rejections.is_exact_repeat()).values_list("pk", flat=True))
    counted: set[str] = set()
    if delivery.is_lot:
        lots = delivery.offer.deliveries.filter(kind=delivery.kind)
        others = Episode.objects.kept().filter(
            ~Q(checked=Status.REPEAT) | is_restored(),
            delivery__in=lots.exclude(state=Delivery.State.SENT_BACK),
        )
        counted = set(others.exclude(fingerprint="").values_list("fingerprint", flat=True))
    if names := [each.name for each in repeats if each.pk in exact or each.fingerprint in counted]:
        message = f"The same recording is counted elsewhere, so dismiss {_named(names)}."
        raise DomainError.at("appeals", message)


def _named(names: Sequence[str]) -> str:
    return f"{plural(len(names), 'episode')} {some(names)}"


def _log_adjustment(actor: User, adjustment: LotAdjustment) -> None:
    lot, hours = adjustment.lot, adjustment.usable_hours
    log(
        actor,
        lot,
        "lot.adjusted",
        f"added {plain(hours)} usable hours to {lot.in_words} on appeal",
        usable_hours=hours,
        raw_hours=adjustment.raw_hours,
        estimated_hours=adjustment.estimated_hours,
        reason=adjustment.reason,
    )


def _tell_vendor(
    delivery: Delivery,
    episodes: Sequence[Episode],
    verb: str,
    reason: str,
    adjustment: LotAdjustment | None,
) -> None:
    name, named = delivery.title.lower(), _named([each.name for each in episodes])
    outcome = f"We have {verb} your appeal on {named} of {name}."
    if adjustment:
        outcome += f" This adds {plain(adjustment.usable_hours)} usable hours to the lot."
    parts = [outcome, reason, "Each ruling is under Appeals, through your link."]
    subject = f"Your appeal in {name} was {verb}"
    notices.tell(delivery.offer, subject=subject, text="\n\n".join(parts))
