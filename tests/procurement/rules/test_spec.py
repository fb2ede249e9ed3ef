import pytest

from core.errors import DomainError
from procurement.rules import amendments, drafting, spec_changes
from procurement.rules.lists import joined, listed
from procurement.rules.spec import Spec
from procurement.selectors import defaults
from tests.procurement.build import with_limit

SPEC = defaults.starter("teleoperated")


def changed(spec, place, **values):
    sections = list(spec.sections)
    sections[place] = sections[place].model_copy(update=values)
    return spec.model_copy(update={"sections": sections})


def summary(old, new):
    def marked(side):
        return "".join(words.text for words in side if words.changed).strip()

    changes = spec_changes.between(old, new)
    return [(it.place, marked(it.old), marked(it.new), it.is_substantial) for it in changes]


@pytest.mark.parametrize(
    ("key", "needs_actions"), [("teleoperated", True), ("egocentric", False), ("annotation", False)]
)
def test_a_starter_is_ready_to_publish_and_survives_yaml(key, needs_actions):
    spec = defaults.starter(key)

    assert (spec.gaps(), spec.needs_actions) == ([], needs_actions)
    assert all(item.verified_by for item in spec.requirements)
    assert Spec.from_yaml(spec.to_yaml()) == spec


def test_the_default_sync_tolerance_is_10_ms():
    assert SPEC.requirement("sync_error").limit == "at most 10\N{NO-BREAK SPACE}ms"


def test_a_draft_may_have_gaps_and_names_them():
    draft = drafting.add_requirement(SPEC, 0, drafting.blank_requirement())
    draft = with_limit(drafting.add_section(draft), "camera_rate", None)

    assert draft.gaps() == [
        "A requirement in “Intended use” has no name.",
        "“Frame rate” has no limit.",
        "Section 10 has no heading.",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("value: '85'", "value: '140'", "needs a percentage from 0 to 100"),
        ("key: camera_rate", "key: camera_count", "More than one requirement has the key"),
        ("comparison: all_of", "comparison: at_least", "takes a number, not options"),
        ("sections:", "criteria:", "This is not a spec"),
        ("tengate-spec/1", "tengate-spec/2", "format"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(old, new, message):
    with pytest.raises(DomainError, match=message):
        Spec.from_yaml(SPEC.to_yaml().replace(old, new))


def test_a_spec_too_large_for_the_editor_is_refused():
    with pytest.raises(DomainError, match="up to 50 sections"):
        Spec.parse({"title": "Long", "sections": [{"heading": "Again"}] * 51})


def test_only_the_changed_words_are_marked():
    new = changed(with_limit(SPEC, "sync_error", "5"), 0, heading="Intended purpose")

    assert summary(SPEC, SPEC) == []
    assert summary(SPEC, new) == [
        ("Intended purpose", "use", "purpose", False),
        ("Camera-to-joint offset", "10", "5", True),
    ]


def test_removals_and_moves_are_changes_too():
    without, _ = drafting.remove_section(SPEC, 8)
    rows = SPEC.sections[1].requirements

    assert [(it.place, it.new) for it in spec_changes.between(SPEC, without)] == [
        ("Delivery", []),
        ("Format", []),
    ]
    assert [row[0] for row in summary(SPEC, drafting.move_section_up(SPEC, 2))] == [
        "Order of sections"
    ]
    assert [row[0] for row in summary(SPEC, changed(SPEC, 1, requirements=rows[::-1]))] == [
        "Places of requirements"
    ]


def test_a_requirement_goes_back_to_its_section_after_that_has_moved():
    without, removal = drafting.remove_requirement(SPEC, 3, 1)

    restored, place = drafting.put_back(drafting.move_section_up(without, 3), removal)

    assert (restored, place) == (drafting.move_section_up(SPEC, 3), 2)
    assert drafting.put_back(restored, removal)[0] == restored


def test_an_amendment_reaches_the_answers_gates_and_criteria_that_rest_on_it():
    reach = amendments.impact(SPEC, with_limit(SPEC, "sync_error", "5"), defaults.bank())
    prose = amendments.impact(SPEC, changed(SPEC, 0, text="Other words."), defaults.bank())

    assert (reach.questions, reach.gates, reach.criteria) == (["sync"], [2, 3], ["calibration"])
    assert (prose.is_substantial, prose.questions) == (False, [])


@pytest.mark.parametrize("items", [["a", "b c"], ["HDF5, documented"], ['1/2" lens', "a; b", "c"]])
def test_options_come_back_from_their_box_unchanged(items):
    assert listed(joined(items)) == items


@pytest.mark.parametrize("text", ["Yes, all; No", "Yes, all\nNo\n", '"Yes, all", No,'])
def test_options_are_read_as_people_separate_them(text):
    assert listed(text) == ["Yes, all", "No"]
