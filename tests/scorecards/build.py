"""Purchases at each step of scoring, built through the services."""

from decimal import Decimal

from scorecards import access, progress
from scorecards.rules.editing import GENERAL_LEVELS
from scorecards.rules.marks import Mark, Settlement
from scorecards.rules.rubric import Criterion, Rubric
from scorecards.selectors import presets, results
from scorecards.services import declarations, marks, reconciliation, rounds, rubrics
from scorecards.services import shortlist as shortlists
from tests.procurement import build

RUBRIC = presets.rubrics()["balanced"].model_copy(
    update={"best_price": Decimal(40), "worst_price": Decimal(90)}
)
KEYS = list(RUBRIC.weights)
#: They total 78.8, 89.4 and 77.8. The second is under the knock-out on licensing.
EXAMPLE = {
    "Arcline Robotics": [4, 4, 5, 3, 4, 4, 3, 5, 4, 3],
    "Borealis Capture": [5, 5, 4, 5, 2, 5, 5, 4, 5, 5],
    "Corvid Data": [3, 5, 3, 4, 4, 4, 5, 4, 3, 4],
}


def lock(cast, purchase, rubric=RUBRIC, **options):
    """Lock the default gate levels and the rubric. With a `reason`, amend them."""
    revision = access.draft(purchase).revision
    draft = rubrics.save_draft(actor=cast.lead, purchase=purchase, rubric=rubric, revision=revision)
    return rubrics.lock(actor=cast.lead, purchase=purchase, revision=draft.revision, **options)


def locked(cast, *, rubric=RUBRIC, **settings):
    purchase = build.published(cast, **settings)
    lock(cast, purchase, rubric)
    return purchase


def declare(person, purchase):
    """No conflict with any vendor that the person has not declared on."""
    if conflicts := {offer.pk: "" for offer in access.undeclared(person, purchase)}:
        declarations.declare(actor=person, purchase=purchase, conflicts=conflicts)


def start_round(cast, purchase, offers, scorers=None):
    scorers = scorers or [cast.scorer1, cast.scorer2]
    for person in scorers:
        declare(person, purchase)
    return rounds.start(actor=cast.lead, purchase=purchase, offers=offers, scorers=scorers)


def mark(person, round, given, note="From the answers"):
    """`given` is, by offer, a list in the order of the rubric or a mapping by criterion."""
    keys = list(access.rubric(round.purchase).weights)
    cells = {}
    for offer, row in given.items():
        pairs = row.items() if isinstance(row, dict) else zip(keys, row, strict=True)
        cells[offer.pk] = {key: Mark(mark=value, note=note) for key, value in pairs}
    marks.save(actor=person, round=round, marks=cells)


def submit(person, round, given, **options):
    mark(person, round, given, **options)
    marks.submit(actor=person, round=round)


def agree(person, offer, **settlements):
    """By criterion: a mark, or the fields of a `Settlement`."""
    given = {
        key: Settlement(**(value if isinstance(value, dict) else {"mark": value}))
        for key, value in settlements.items()
    }
    fingerprint = access.result(person, offer.pk).fingerprint
    return reconciliation.agree(actor=person, offer=offer, marks=given, fingerprint=fingerprint)


def confirm(offer, *people):
    fingerprint = access.result(people[0], offer.pk).fingerprint
    for person in people:
        reconciliation.confirm(actor=person, offer=offer, fingerprint=fingerprint)


def scored(cast, purchase, given, comments=None):
    """Both scorers give these marks and confirm them. `comments` are by offer, then criterion."""
    round = start_round(cast, purchase, list(given))
    for person in (cast.scorer1, cast.scorer2):
        submit(person, round, given)
    for offer in given:
        if texts := (comments or {}).get(offer):
            agree(cast.scorer1, offer, **{key: {"comment": text} for key, text in texts.items()})
        confirm(offer, cast.scorer1, cast.scorer2)
    return round


def example(cast, **settings):
    """The purchase, and the three offers of `EXAMPLE`: past the gates, scored and confirmed."""
    purchase = locked(cast, **settings)
    offers = [build.cleared_offer(cast, purchase, name) for name in EXAMPLE]
    scored(cast, purchase, dict(zip(offers, EXAMPLE.values(), strict=True)))
    return purchase, offers


def shortlist(cast, purchase, offers):
    shortlists.choose(actor=cast.lead, purchase=purchase, offers=offers)
    for offer in offers:
        offer.refresh_from_db()


def steps(purchase):
    found = progress.stages(results.loaded(purchase))[1].steps
    return [(step.text, [str(person) for person in step.holders]) for step in found]


def weighted(*weights):
    """A rubric of plain criteria with these weights."""
    criteria = [
        Criterion(key=f"own_{n}", name=f"Criterion {n}", weight=weight, levels=GENERAL_LEVELS)
        for n, weight in enumerate(weights, start=1)
    ]
    return Rubric(title="Our own", criteria=criteria)


def changed(rubric, key, **fields):
    criteria = [c.model_copy(update=fields) if c.key == key else c for c in rubric.criteria]
    return rubric.model_copy(update={"criteria": criteria})


def as_shown(form):
    """What a browser would send for a form that nobody has touched."""
    values = {field.html_name: field.value() for field in form}
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }
