import pytest

from pilots.rules import compliance_fields, pipeline, timing
from pilots.rules.evidence import PilotInputs
from pilots.rules.metrics import evaluate
from pilots.rules.plan import CHECKS, Plan
from pilots.rules.timing import Segment, Timing


@pytest.mark.parametrize(
    ("checked", "lost", "holds"),
    [
        (1, 15, True),
        (1, 16, False),
        (0.9, 5, True),
        (0.9, 6, None),
        (0.01, 0, None),
        (0.2, 16, False),
    ],
)
def test_sync_is_not_found_to_hold_on_hours_that_no_check_reached(checked, lost, holds):
    report = {"checked_share": dict.fromkeys(CHECKS, checked)}
    losses = {1: {"": 100 - lost, "desync": lost}}
    found = pipeline.findings(Plan(), report, evaluate(PilotInputs()), losses, ())
    assert found["sync"].holds is holds


def test_good_batches_do_not_hide_a_bad_one():
    report = {"checked_share": dict.fromkeys(CHECKS, 1)}
    losses = {1: {"": 1000}, 2: {"": 5, "camera": 5}}
    assert pipeline.findings(Plan(), report, evaluate(PilotInputs()), losses, ())[
        "frame_drops"
    ] == (
        False,
        "In batch 2, 50.0% of the hours fail; the yield allows 15.0%.",
        (2,),
    )


#: Ten seconds, in which the gripper closes at 3 s and opens at 7 s.
ROWS = {"frames": 300, "hours": 10 / 3600, "grippers": [{"swings": [[90, 200, 1], [210, 299, -1]]}]}


@pytest.mark.parametrize(
    ("segments", "rows", "sense", "expected"),
    [
        ([(0, 3, "reach"), (3, 4, "Grasp"), (4, 5, "grasp"), (5, 9, "move")], ROWS, "", (0, 1, 0)),
        ([(0, 3, "reach"), (3, 3.2, "lift"), (3.2, 9, "reach")], ROWS, "", (1, 0, 0)),
        ([(0, 3, "reach"), (3, 4, "lift"), (4, 9, "reach")], ROWS, "", (0, 0, 0)),
        ([(6.8, 8, "pick_up the cup")], ROWS, "", (0, 1, 1)),
        ([(6.8, 8, "pick_up the cup")], ROWS, "falls to close", (0, 1, 0)),
        ([(0, 1, "open the gripper")], ROWS, "", (0, 0, 0)),
        ([(0, 1, "grasp")], ROWS | {"grippers": [{}]}, "", (0, 1, 1)),
        ([(0, 1, "grasp")], None, "", (0, 1, None)),
    ],
)
def test_flicker_and_grasps_without_a_closing_are_counted(segments, rows, sense, expected):
    assert timing.check_segments([Segment(*each) for each in segments], rows, sense) == expected


@pytest.mark.parametrize(
    ("timings", "flicker", "grasps"),
    [
        ([Timing(0, 1, 0)] * 97 + [Timing(1, 1, 1)] * 3, True, True),
        ([Timing(0, 1, 0)] * 96 + [Timing(1, 1, None)] * 4, False, None),
        ([Timing(0, 1, 0)] * 96 + [None] * 4, None, None),
        ([Timing(0, 0, 0)], True, None),
        ([None], None, None),
    ],
)
def test_labels_that_were_not_timed_prove_nothing(timings, flicker, grasps):
    found = pipeline.timing_findings(Plan(), {1: timings})
    assert (found["flicker"].holds, found["grasps"].holds) == (flicker, grasps)


@pytest.mark.parametrize(
    ("kind", "episodes", "files", "holds"),
    [
        ("licence", [{}], ["data/a.parquet", "LICENSE.txt"], True),
        ("licence", [{"License": "CC-BY-4.0"}, {}], [], False),
        ("licence", [{"licence_status": "pending"}], ["LICENSE"], False),
        ("consent", [{"consent": "True"}, {"consent": "False"}], [], False),
        ("consent", [{}], ["LICENSE"], None),
        ("calibration", [{}], ["meta/camera_calibration.json"], True),
        ("taxonomy", [{"taxonomy_version": "3"}] * 2, [], True),
        ("taxonomy", [{"taxonomy": "3"}, {"taxonomy": "4"}], [], False),
    ],
)
def test_a_paper_is_present_for_every_episode_or_not_at_all(kind, episodes, files, holds):
    assert (
        compliance_fields.finding(
            kind, compliance_fields.with_files(compliance_fields.stated(episodes), files)
        )[0]
        is holds
    )


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        *((no, False) for no in ("FALSCH", "FAUX", "ЛОЖЬ", "0.0", "✗", "no consent")),
        *((no, False) for no in ("Withdrawn 2026-03-01", "consent_pending", "not given in 2026")),
        *((yes, True) for yes in ("WAHR", "form 114", "non-exclusive", "signed, not withdrawn")),
    ],
)
def test_a_denial_in_other_words_is_no_consent(text, holds):
    assert (
        compliance_fields.finding("consent", compliance_fields.stated([{"consent": text}]))[0]
        is holds
    )


def test_batches_must_pin_one_taxonomy():
    batches = {n: compliance_fields.stated([{"taxonomy": f"v{n}"}]) for n in (1, 2)}
    assert pipeline.compliance_findings(batches)["taxonomy"] == (
        False,
        "The batches name v1, v2.",
        (),
    )
