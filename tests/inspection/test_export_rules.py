"""The decisions of an export, on made-up items and signals."""

from pathlib import Path

import numpy as np
import pytest

from inspection import Entry, InspectionError, Lag
from inspection.episodes import Camera, Episode, Stream
from inspection.export import HoldOut, Item, MixedRobots, Options, Origin, make_plan, statistics
from inspection.export.card import _text
from inspection.export.lags import decide
from inspection.export.plan import Kind, View
from inspection.export.timeline import read_at, timeline

ORIGIN = Origin("Lot 1", Path())
KIND = Kind("arm", ("a", "b"), ("a", "b"), (View("top", "top", 96, 72),), 30, False, ())


def item(key, *, kind=KIND, like="", seconds=10, left_out="", **labels):
    entry = Entry(key, 0, "hdf5", 300, None, task="Pick", **labels)
    return Item(key, ORIGIN, entry, f"print {key}", seconds, like, {}, left_out, kind)


@pytest.mark.parametrize(
    ("lag", "shift"),
    [((80, 75, 85), 80), ((-40, -50, -30), -40), ((8, 6, 10), 0), ((30, 5, 55), 0), (None, 0)],
)
def test_only_a_clear_and_certain_lag_is_removed(lag, shift):
    found = decide("", "top", lag and Lag(*lag, 5, "unproven"))

    assert (found.shift_ms, bool(found.why)) == (shift, not shift)


def test_cameras_with_different_lags_share_what_whole_frames_cannot_remove():
    lags = {"top": 40, "wrist": 110, "side": None}
    each = item("0")
    each.frames = dict.fromkeys(lags, 60)
    each.lags = {n: decide("", n, ms and Lag(ms, ms, ms, 5, "missed")) for n, ms in lags.items()}
    episode = Episode(60, 30, Stream(np.zeros((60, 2)), ["a", "b"]), cameras=[*map(Camera, lags)])

    line = timeline(episode, each, 30)

    assert line.shifts_ms == {"top": 41.7, "wrist": 108.3, "side": 8.3}
    assert {name: (frames[0], frames[-1]) for name, frames in line.frames.items()} == {
        "top": (2, 57),
        "wrist": (4, 59),
        "side": (1, 56),
    }


@pytest.mark.parametrize("fps", [5, 10, 15, 30, 60])
@pytest.mark.parametrize("own_clocks", [False, True])
def test_any_lags_of_three_cameras_are_removed_to_under_ten_ms(fps, own_clocks):
    clock = np.arange(90) / fps
    times = clock if own_clocks else None
    for drawn in np.random.default_rng(fps).uniform(-60, 200, (40, 3)):
        lags = dict(zip(("top", "left", "right"), drawn, strict=True))
        each = item("0", kind=KIND._replace(resampled=own_clocks))
        each.frames = dict.fromkeys(lags, 90)
        each.lags = {n: decide("", n, Lag(ms, ms, ms, 5, "missed")) for n, ms in lags.items()}
        state = Stream(np.zeros((90, 2)), ["a", "b"])
        episode = Episode(90, fps, state, cameras=[Camera(name, times=times) for name in lags])

        line = timeline(episode, each, fps)

        assert len(line.blends) < 3
        for name, ms in lags.items():
            shown = (line.frames[name] - line.blends.get(name, 0)) / fps - ms / 1000
            assert np.abs(np.median(shown - line.times)) < 0.01
            assert 0 <= line.frames[name].min() < line.frames[name].max() < 90


def test_a_camera_whose_lag_is_uncertain_is_never_blended_and_blends_no_other():
    each = item("0")
    each.frames = {"top": 60, "wrist": 60}
    lags = {"top": Lag(40, -20, 100, 5, "unproven"), "wrist": Lag(150, 145, 155, 5, "missed")}
    each.lags = {name: decide("", name, lag) for name, lag in lags.items()}
    episode = Episode(60, 10, Stream(np.zeros((60, 2)), ["a", "b"]), cameras=[*map(Camera, lags)])

    line = timeline(episode, each, 10)

    assert (line.blends, line.shifts_ms["wrist"]) == ({}, 150)


def test_no_value_is_invented_across_a_switch_a_wrap_or_a_silence():
    clock = np.arange(20) / 10
    angle = (np.arange(20) * 0.1 + 2.2 + np.pi) % (2 * np.pi) - np.pi
    values = np.array([clock, clock > 0.95, angle]).T

    between = read_at(values, clock, np.array([0.24, 0.94]), 10)
    silent = read_at(values, clock + 5 * (clock > 0.95), np.array([5.9]), 10)

    assert between == pytest.approx(np.array([[0.24, 0, 2.44], [0.94, 0, 3.1]]))
    assert silent == pytest.approx(values[9:10])


def test_a_copy_is_never_on_both_sides_also_through_an_episode_that_is_left_out():
    items = [
        item("original", left_out="it was rejected"),
        item("a", site="Lyon", like="original"),
        item("b", site="Oslo", like="original"),
        item("c", site=" oslo"),
        item("d"),
    ]

    plan = make_plan(items, Options(hold_out=HoldOut("site", ("OSLO",))))

    assert [(i.key, i.split) for i in plan.items] == [("a", "train"), ("d", "train"), ("c", "test")]
    assert "looks like a copy of episode a" in items[2].left_out
    assert plan.notes[0].startswith("The site of 1 training episode is unknown")


def test_a_share_is_held_out_in_whole_groups_whatever_their_order():
    def held(numbers):
        items = [item(str(n), operator=f"op{n % 10}") for n in numbers]
        plan = make_plan(items, Options(hold_out=HoldOut("operator", share=0.2)))
        assert sum(each.split == "test" for each in plan.items) == 8
        return plan.held_out

    assert held(range(40)) == held(range(40)[::-1])


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (HoldOut("rig"), "needs at least two rigs"),
        (HoldOut("site", ("Rome",)), "No episode has the site Rome"),
        (HoldOut("site", ("A", "B")), "Leave one to train on"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(wanted, message):
    with pytest.raises(InspectionError, match=message):
        make_plan([item("a", site="A"), item("b", site="B")], Options(hold_out=wanted))


@pytest.mark.parametrize(
    ("change", "can_merge"),
    [
        ({"robot": "other"}, True),
        ({"conventions": (("gripper_sense", "falls to close"),)}, True),
        ({"state": ("a", "c")}, False),
        ({"rate": 15}, False),
        ({"views": (View("top", "top", 640, 480),)}, False),
    ],
)
def test_robots_that_differ_need_a_choice(change, can_merge):
    usual = KIND._replace(conventions=(("gripper_sense", "rises to close"),))

    def items():
        return [item("a", kind=usual, seconds=20), item("b", kind=usual._replace(**change))]

    with pytest.raises(MixedRobots) as refusal:
        make_plan(items(), Options(merge=not can_merge))

    assert refusal.value.can_merge == can_merge
    assert [each.key for each in make_plan(items(), Options(group=2)).items] == ["b"]


def test_the_order_of_channels_and_what_is_not_known_are_no_difference():
    other = KIND._replace(robot="", state=("b", "a"), rate=29.97, conventions=(("units", "m"),))

    plan = make_plan([item("a"), item("b", kind=other)], Options())

    assert (len(plan.items), plan.kind.rate, plan.kind.state) == (2, 30, ("a", "b"))


def test_statistics_of_more_rows_than_are_sampled_stay_true(monkeypatch):
    monkeypatch.setattr(statistics, "SAMPLE_ROWS", 2000)
    values = (
        np.random.default_rng(0).normal(1000, 1, (20_000, 2)) + np.arange(20_000)[:, None] / 5000
    )
    adding = statistics.ColumnStatistics(len(values), 2)
    for part in np.array_split(values, 37):
        adding.add(part)

    whole = adding.whole()

    assert whole["std"] == pytest.approx(values.std(axis=0))
    assert (whole["min"], whole["count"]) == (values.min(axis=0).tolist(), [20_000])
    assert whole["q90"] == pytest.approx(np.quantile(values, 0.9, axis=0), abs=0.1)


def test_text_stays_text_in_the_card():
    assert _text("a | <img>\n[x](y) cam_top") == r"a \| \<img\> \[x\](y) cam_top"
