"""Rubrics that are unfinished, extreme or changed."""

from decimal import Decimal as D

import pytest

from core import canonical
from core.errors import DomainError
from scorecards.rules import editing, marks, record, report, sensitivity
from scorecards.rules.rubric import MAX_CRITERIA
from tests.scorecards.build import RUBRIC, changed, weighted

HALVES = weighted(50, 50)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (
            lambda: editing.with_new_criterion(weighted(*[1] * MAX_CRITERIA), taken=set()),
            "A rubric has at most 30 criteria.",
        ),
        (lambda: editing.without(weighted(100), "own_1"), "A rubric needs a criterion."),
        (lambda: editing.scaled(weighted(0, 0)), "Give a criterion some weight first."),
        (
            lambda: report.what_if(HALVES, [], {"colour": D(5)}),
            "The rubric has no criterion “colour”.",
        ),
    ],
)
def test_an_impossible_edit_is_refused(edit, cause):
    with pytest.raises(DomainError) as refused:
        edit()
    assert refused.value.message == cause


@pytest.mark.parametrize(
    ("fields", "gap"),
    [
        ({"name": "Criterion 1"}, "More than one criterion is called “Criterion 1”."),
        (
            {"levels": [*editing.GENERAL_LEVELS[:5], ""]},
            "Describe every mark from 0 to 5 for “Criterion 2”.",
        ),
    ],
)
def test_a_repeated_name_or_an_undescribed_mark_is_a_gap(fields, gap):
    assert changed(HALVES, "own_2", **fields).gaps() == [gap]


@pytest.mark.parametrize("anchors", [(None, D(90)), (D(40), None), (D(40), D(40)), (D(90), D(40))])
def test_no_price_mark_is_suggested_without_two_anchors_in_order(anchors):
    assert editing.with_anchors(RUBRIC, *anchors).suggested_price_mark(D(50)) is None


def test_new_words_for_a_mark_and_new_anchors_make_their_criterion_stale():
    reworded = changed(HALVES, "own_2", levels=["None.", *editing.GENERAL_LEVELS[1:5], "Audited."])
    assert editing.reach(HALVES, reworded) == editing.RubricChange(
        substance=[], wording=["Criterion 2 has new words for mark 0, 5"], stale=["own_2"]
    )
    assert editing.reach(RUBRIC, editing.with_anchors(RUBRIC, D(40), D(80))) == (
        editing.RubricChange(substance=["the price anchors changed"], wording=[], stale=["price"])
    )


@pytest.mark.parametrize(
    ("required", "words", "lack"), [(True, "now", "Needs a note"), (False, "no longer", "")]
)
def test_requiring_notes_is_a_change_of_substance_that_leaves_marks_standing(required, words, lack):
    old, new = (HALVES.model_copy(update={"notes_required": x}) for x in (not required, required))
    assert editing.reach(old, new) == editing.RubricChange(
        substance=[f"a note is {words} needed with every mark"], wording=[], stale=[]
    )
    assert marks.lack(new, new.criteria[0], marks.Mark(mark=4)) == lack


def test_where_one_criterion_has_all_the_weight_the_flip_comes_from_another():
    offers = {"A": {"own_1": 4, "own_2": 1}, "B": {"own_1": 3, "own_2": 4}}
    flip = sensitivity.smallest_flip(weighted(100, 0), offers)
    assert (flip.criterion, flip.ties_at, flip.winner, flip.rival) == ("own_2", 25, "A", "B")


def agreed_at_four(*given, reason=""):
    """An offer under `HALVES`. Each of `given` holds one criterion's blind marks, by scorer."""
    lines = [
        record.AgreedLine(
            criterion=item.key,
            name=item.name,
            given=[{"scorer": who, "mark": mark, "note": ""} for who, mark in blind.items()],
            agreed=4,
            contribution=40,
            flags=[],
            reason=reason,
            comment="",
            ruled_by="",
        )
        for item, blind in zip(HALVES.criteria, given, strict=True)
    ]
    return record.ScoredOffer(
        offer=1,
        vendor="A",
        lines=lines,
        total=80,
        pending="",
        rank=1,
        tied=False,
        knock_outs=[],
        excluded=[],
        confirmed_by=[],
        shortlisted=False,
    )


def test_a_scorer_who_marked_no_offer_in_full_has_no_winner_of_their_own():
    offer = agreed_at_four({"First": 4, "Second": 4}, {"First": 4, "Third": 4})
    found = report.report(HALVES, [offer], [], provisional=False)
    assert [(item.by, item.winners) for item in found.by_scorer] == [("First", ["A"])]


@pytest.mark.parametrize(
    ("reason", "faults"),
    [("", ["A: the agreed mark on Criterion 2 lacks its reason."]), ("The sample settles it", [])],
)
def test_a_record_needs_the_reason_for_a_mark_agreed_across_a_wide_gap(reason, faults):
    offer = agreed_at_four({"First": 4, "Second": 4}, {"First": 5, "Second": 3}, reason=reason)
    cards = []
    for scorer, mark in (("First", 5), ("Second", 3)):
        given = {"own_1": marks.Mark(mark=4), "own_2": marks.Mark(mark=mark)}
        salt = canonical.new_salt()
        cards.append(
            record.OpenedScorecard(
                round=1,
                offer=1,
                vendor="A",
                scorer=scorer,
                recused=False,
                marks=given,
                salt=salt,
                commitment=canonical.commitment(given, salt),
            )
        )
    section = record.ScoringSection(
        rubric=HALVES,
        rubric_hash=canonical.digest(HALVES),
        offers=[offer],
        agreement=record.agreement_of([offer]),
        scorecards=cards,
    )
    assert record.faults(section) == faults
