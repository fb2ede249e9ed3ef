"""Where the criteria and the scoring stand. It knows who has submitted, and nothing of what."""

from collections.abc import Iterator

from django.urls import reverse

from core.models import User
from procurement.models import Purchase, Role, Stage
from procurement.progress import prerequisites
from procurement.progress.steps import Priority, Progress, State, Step
from procurement.selectors import offer_eligibility
from scorecards.models import Round, RoundChange
from scorecards.selectors import ranking, results
from scorecards.selectors.results import Result
from sheets.words import count, plural

PREFETCH = ("memberships", "gate_assignments", *results.PREFETCH, "scoring_rounds__changes")


def stages(purchase: Purchase) -> list[Progress]:
    return [_criteria(purchase), _scoring(purchase)]


def _criteria(purchase: Purchase) -> Progress:
    url = reverse("criteria", args=[purchase.pk])
    if criteria := purchase.criteria:
        return Progress(Stage.CRITERIA, State.DONE, f"Version {criteria.number} is locked", url)
    if not purchase.spec:
        return Progress(Stage.CRITERIA, State.LATER, "Starts when the spec is published", url)
    edit = reverse("criteria_edit", args=[purchase.pk])
    step = Step("Set and lock the criteria", edit, purchase.holders(Role.LEAD))
    return Progress(
        Stage.CRITERIA, State.ACTIVE, "Lock the criteria before you open offers", url, [step]
    )


def _scoring(purchase: Purchase) -> Progress:
    url = reverse("scoring", args=[purchase.pk])
    found = results.of_purchase(purchase)
    if not found:
        return Progress(Stage.SCORING, State.LATER, "Starts when an offer arrives", url)
    due = [result for result in found if result.is_due]
    reconciling = [result for result in due if result.state == results.State.RECONCILING]
    work = [
        *_round_steps(purchase, found),
        *_reconciling_steps(purchase, reconciling, url),
        *_absence_steps(purchase, reconciling),
    ]
    if due or work:
        blind = sum(result.state == results.State.BLIND for result in found)
        done = sum(result.state == results.State.CONFIRMED for result in found)
        summary = f"Marks confirmed for {done} of {count(done + len(due), 'offer')}"
        if blind:
            summary = f"{count(blind, 'offer')} being scored blind"
        work = [*_declaring_steps(purchase, purchase.holders(Role.SCORER)), *work]
        return Progress(Stage.SCORING, State.ACTIVE, summary, url, work if purchase.is_open else [])
    offers = ranking.ranked(found)
    top = [item.vendor for item in offers if item.rank == 1]
    summary = f"{' and '.join(top)} {plural(len(top), 'ranks', 'tie for')} first"
    url, steps = reverse("ranking", args=[purchase.pk]), []
    wanted = top and purchase.is_open and purchase.has_stage(Stage.PILOT)
    if wanted and not any(item.shortlisted and item.rank for item in offers):
        steps = [Step("Choose the shortlist for pilots", url, purchase.holders(Role.LEAD))]
    state = State.ACTIVE if steps else State.DONE
    if purchase.is_open:
        steps += _declaring_steps(purchase, _scorers_with_other_work(purchase))
    return Progress(Stage.SCORING, state, summary if top else "No offer qualifies", url, steps)


def _scorers_with_other_work(purchase: Purchase) -> list[User]:
    """They cannot review a pilot or judge a gate until they declare."""
    busy = {*purchase.holders(Role.REVIEWER), *(e.person for e in purchase.gate_assignments.all())}
    return [person for person in purchase.holders(Role.SCORER) if person in busy]


def _declaring_steps(purchase: Purchase, scorers: list[User]) -> Iterator[Step]:
    offers = offer_eligibility.received(purchase)
    people = [p for p in scorers if not all(prerequisites.has_declared(p, o) for o in offers)]
    if people:
        url = reverse("declare", args=[purchase.pk])
        yield Step("Declare any conflict of interest", url, people, priority=Priority.AWAITED)


def _round_steps(purchase: Purchase, found: list[Result]) -> Iterator[Step]:
    new = [r for r in found if r.is_due and r.state == results.State.UNSCORED]
    scorers = {person.pk for person in purchase.holders(Role.SCORER)}
    ready = [result for result in new if len(scorers - results.conflicted(result.offer)) >= 2]
    if ready:
        start = reverse("round_start", args=[purchase.pk])
        yield Step(f"Start a blind round for {_which(ready)}", start, purchase.holders(Role.LEAD))
    if len(ready) < len(new):
        lacking = {0: "two scorers", 1: "a second scorer"}
        whom = lacking.get(len(scorers), "a scorer without a conflict of interest")
        yield prerequisites.team_step(purchase, f"Add {whom} to the team")
    for round in purchase.scoring_rounds.all():
        yield from _steps_of(round, found)


def _steps_of(round: Round, found: list[Result]) -> Iterator[Step]:
    purchase = round.purchase
    waiting = [change for change in round.changes.all() if change.is_waiting]
    for change in waiting:
        people = [p for p in purchase.holders(Role.APPROVER) if p.pk != change.asked_by_id]
        text = f"Decide whether to {change}"
        if people:
            yield Step(text, change.get_absolute_url(), people, priority=Priority.AWAITED)
        else:
            yield prerequisites.team_step(purchase, "Add an approver to the team", Priority.URGENT)
    if not round.is_blind:
        return
    cards = [c for r in found for c in r.cards if c.round_id == round.pk and c.is_active]
    scorers = purchase.holders(Role.SCORER)
    stuck = [c for c in cards if c.recused or not (c.is_submitted or c.scorer in scorers)]
    able = [c for c in cards if not c.recused and c.scorer in scorers]
    undeclared = {
        card.scorer
        for result in found
        for card in result.cards
        if card in able and not result.is_declared_by(card.scorer)
    }
    if people := [c.scorer for c in able if not c.is_submitted and c.scorer not in undeclared]:
        text = "Score the offers" + " (the lead sent a reminder)" * bool(round.reminded_at)
        marks = reverse("marks", args=[round.pk])
        yield Step(text, marks, list(dict.fromkeys(people)), priority=Priority.AWAITED)
    for person in dict.fromkeys(card.scorer for card in stuck):
        if all(change.scorer_id != person.pk for change in waiting):
            yield _replacing_step(purchase, round, person, f"Replace {person}, who cannot score")


def _replacing_step(purchase: Purchase, round: Round, person: User, text: str) -> Step:
    url = reverse("round_replace", args=[round.pk], query={"scorer": person.pk})
    step = Step(text, url, purchase.holders(Role.LEAD), priority=Priority.URGENT)
    return prerequisites.with_approver(purchase, step)


def _reconciling_steps(purchase: Purchase, reconciling: list[Result], url: str) -> Iterator[Step]:
    # A step for each set of people, and not for each offer, keeps the home page short.
    waiting: dict[tuple[User, ...], list[Result]] = {}
    for result in reconciling:
        if people := prerequisites.readers(_present(purchase, result), result.offer):
            waiting.setdefault(people, []).append(result)
    for people, group in waiting.items():
        verb = "Reconcile" if any(result.unsettled for result in group) else "Confirm"
        one = reverse("reconcile", args=[group[0].offer.pk])
        text = f"{verb} the marks for {_which(group)}"
        yield Step(text, url if group[1:] else one, people, "reconciliation", Priority.AWAITED)


def _present(purchase: Purchase, result: Result) -> list[User]:
    """Those whom the offer waits for and who can still act on it."""
    able = purchase.readers if result.referral else purchase.holders(Role.SCORER)
    return [person for person in result.awaited if person.is_active and person in able]


def _absence_steps(purchase: Purchase, reconciling: list[Result]) -> Iterator[Step]:
    """Otherwise an offer would wait, unnoticed, for somebody who can no longer act on it."""
    scorers = purchase.holders(Role.SCORER)
    gone: dict[tuple[User, Round], None] = {}
    for result in reconciling:
        if result.referral:
            referee = result.referral.referee
            if not (referee.is_active and referee in purchase.readers):
                text = f"Ask somebody in place of {referee} to settle {result.offer}"
                url = reverse("deadlock", args=[result.offer.pk])
                people = [person for person in result.reconcilers if person in scorers]
                yield Step(text, url, people, priority=Priority.URGENT)
            continue
        for card in result.counting:
            if card.reconciler not in scorers and card.reconciler in result.awaited:
                gone[card.reconciler, card.round] = None
    for person, round in gone:
        # Once asked for, it is the approver's step.
        if not any(c.is_waiting and c.scorer_id == person.pk for c in _changes(purchase, round)):
            text = f"Name a deputy for {person} in round {round.number}"
            yield _replacing_step(purchase, round, person, text)


def _changes(purchase: Purchase, round: Round) -> list[RoundChange]:
    """A scorecard's own `round` has none loaded."""
    return [
        c for each in purchase.scoring_rounds.all() if each == round for c in each.changes.all()
    ]


def _which(group: list[Result]) -> str:
    return count(len(group), "offer") if group[1:] else str(group[0].offer)
