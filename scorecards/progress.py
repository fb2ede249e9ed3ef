"""Where the criteria and the scoring stand. It knows who has submitted, and nothing of what."""

from collections.abc import Iterator

from django.urls import reverse

from core.models import User
from procurement.models import Purchase, Role, Stage
from procurement.progress.steps import Progress, State, Step
from procurement.selectors import offer_eligibility
from scorecards.models import Round
from scorecards.selectors import ranking, results
from scorecards.selectors.results import Result
from sheets.words import count, plural

PREFETCH = ("memberships", *results.PREFETCH, "scoring_rounds__changes")


def stages(purchase: Purchase) -> list[Progress]:
    return [_criteria(purchase), _scoring(purchase)]


def _criteria(purchase: Purchase) -> Progress:
    url = reverse("criteria", args=[purchase.pk])
    if criteria := purchase.criteria:
        return Progress(Stage.CRITERIA, State.DONE, f"Version {criteria.number} is locked", url)
    if not purchase.spec:
        return Progress(Stage.CRITERIA, State.LATER, "After the spec is published", url)
    edit = reverse("criteria_edit", args=[purchase.pk])
    step = Step("Set and lock the criteria", edit, purchase.holders(Role.LEAD))
    return Progress(
        Stage.CRITERIA, State.ACTIVE, "To be locked before any offer is read", url, [step]
    )


def _scoring(purchase: Purchase) -> Progress:
    url = reverse("scoring", args=[purchase.pk])
    found = results.of_purchase(purchase)
    if not found:
        return Progress(Stage.SCORING, State.LATER, "After the first offer is in", url)
    due = [result for result in found if result.is_due]
    reconciling = [result for result in due if result.state == results.State.RECONCILING]
    work = [
        *_round_steps(purchase, found, url),
        *_reconciling_steps(reconciling, url),
        *_absence_steps(purchase, reconciling),
    ]
    if due or work:
        blind = sum(result.state == results.State.BLIND for result in found)
        done = sum(result.state == results.State.CONFIRMED for result in found)
        summary = f"{done} of {done + len(due)} confirmed"
        if blind:
            summary = f"{count(blind, 'offer')} being scored blind"
        work = [*_declaring_steps(purchase), *work]
        return Progress(Stage.SCORING, State.ACTIVE, summary, url, work if purchase.is_open else [])
    offers = ranking.ranked(found)
    top = [item.vendor for item in offers if item.rank == 1]
    summary = f"{' and '.join(top)} {plural(len(top), 'ranks', 'tie for')} first"
    url, steps = reverse("ranking", args=[purchase.pk]), []
    wanted = top and purchase.is_open and purchase.has_stage(Stage.PILOT)
    if wanted and not any(item.shortlisted and item.rank for item in offers):
        steps = [Step("Choose the shortlist for pilots", url, purchase.holders(Role.LEAD))]
    state = State.ACTIVE if steps else State.DONE
    return Progress(Stage.SCORING, state, summary if top else "No offer qualifies", url, steps)


def _declaring_steps(purchase: Purchase) -> Iterator[Step]:
    declared = [
        {x.person_id for x in o.declarations.all()} for o in offer_eligibility.received(purchase)
    ]
    scorers = purchase.holders(Role.SCORER)
    if people := [person for person in scorers if any(person.pk not in ids for ids in declared)]:
        yield Step(
            "Declare any conflict of interest", reverse("declare", args=[purchase.pk]), people
        )


def _round_steps(purchase: Purchase, found: list[Result], url: str) -> Iterator[Step]:
    leads = purchase.holders(Role.LEAD)
    if new := [r for r in found if r.is_due and r.state == results.State.UNSCORED]:
        start = reverse("round_start", args=[purchase.pk])
        yield Step(f"Start a blind round for {_which(new)}", start, leads)
    for round in purchase.scoring_rounds.all():
        yield from _steps_of(round, found, url)


def _steps_of(round: Round, found: list[Result], url: str) -> Iterator[Step]:
    purchase = round.purchase
    waiting = [change for change in round.changes.all() if change.is_waiting]
    for change in waiting:
        people = [p for p in purchase.holders(Role.APPROVER) if p.pk != change.asked_by_id]
        yield Step(f"Decide whether to {change}", change.get_absolute_url(), people)
    if not round.is_blind:
        return
    cards = [c for r in found for c in r.cards if c.round_id == round.pk and c.is_active]
    scorers = purchase.holders(Role.SCORER)
    stuck = [c for c in cards if c.recused or not (c.is_submitted or c.scorer in scorers)]
    able = [c for c in cards if not c.recused and c.scorer in scorers]
    if people := [c.scorer for c in able if not c.is_submitted]:
        text = "Mark the offers, blind" + (
            " (the lead sent a reminder)" if round.reminded_at else ""
        )
        yield Step(text, url, list(dict.fromkeys(people)))
    for person in dict.fromkeys(card.scorer for card in stuck):
        if all(change.scorer_id != person.pk for change in waiting):
            replace = reverse("round_replace", args=[round.pk], query={"scorer": person.pk})
            yield Step(f"Replace {person}, who cannot score", replace, purchase.holders(Role.LEAD))


def _reconciling_steps(reconciling: list[Result], url: str) -> Iterator[Step]:
    # A step for each set of people, and not for each offer, keeps the home page short.
    waiting: dict[tuple[User, ...], list[Result]] = {}
    for result in reconciling:
        waiting.setdefault(tuple(result.awaited), []).append(result)
    for people, group in waiting.items():
        verb = "Reconcile" if any(result.unsettled for result in group) else "Confirm"
        one = reverse("reconcile", args=[group[0].offer.pk])
        text = f"{verb} the marks of {_which(group)}"
        yield Step(text, url if group[1:] else one, people, topic="reconciliation")


def _absence_steps(purchase: Purchase, reconciling: list[Result]) -> Iterator[Step]:
    """Otherwise an offer would wait, unnoticed, for somebody who can no longer act on it."""
    scorers = purchase.holders(Role.SCORER)
    gone: dict[tuple[User, Round], None] = {}
    for result in reconciling:
        if result.referral:
            referee = result.referral.referee
            if not (referee.is_active and referee in purchase.readers):
                text = f"Ask somebody in place of {referee} to settle {result.offer}"
                yield Step(text, reverse("deadlock", args=[result.offer.pk]), result.reconcilers)
            continue
        for card in result.counting:
            if card.reconciler not in scorers and card.reconciler in result.awaited:
                gone[card.reconciler, card.round] = None
    for person, round in gone:
        replace = reverse("round_replace", args=[round.pk], query={"scorer": person.pk})
        text = f"Name a deputy for {person} in round {round.number}"
        yield Step(text, replace, purchase.holders(Role.LEAD))


def _which(group: list[Result]) -> str:
    return count(len(group), "offer") if group[1:] else str(group[0].offer)
