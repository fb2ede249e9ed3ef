"""The probe's verdicts on batches whose worth is known, and its command."""

import json
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from inspection import InspectionError, Profile
from inspection.episodes import Episode, Stream
from inspection.probe import (
    HarmedChannel,
    ProbeFinding,
    Prober,
    compared,
    datasets,
    differing,
    open_dataset,
)
from inspection.probe.comparison import compare
from inspection.synthetic import write_lerobot
from inspection.worker.examples import examples
from tengate.cli import main
from tests.inspection import deliveries, reaching
from tests.inspection.reaching import sample, takes

REFERENCE, BASELINE, VARIED = takes(0, 12), takes(20, 3), takes(100, 30)


def probed(candidate, *, change=lambda take: take, reference=REFERENCE, baseline=BASELINE):
    return compare(*(sample(list(map(change, each))) for each in (reference, baseline, candidate)))


def scaled(episodes, factors):
    return [replace(each, action=each.action * factors) for each in episodes]


def test_varied_starts_help_and_one_start_repeated_does_not():
    varied, narrow = probed(VARIED), probed(takes(100, 30, start=20))
    assert (varied.verdict, narrow.verdict) == ("helps", "no_clear_effect")
    assert varied.low < varied.change < varied.high < 0
    assert not narrow.abstained
    assert differing([narrow, varied]) == [(varied, narrow)]
    assert probed(VARIED) == varied


@pytest.mark.parametrize(
    ("factors", "channel", "cause"),
    [([1, 1, 1, -1], "gripper", "reversed"), ([1, 57.3, 1, 1], "y", "rescaled")],
)
def test_a_harm_names_its_channel_and_its_likely_cause(factors, channel, cause):
    found = probed(scaled(VARIED, factors))
    assert found.verdict == "hurts"
    assert [(each.name, each.cause) for each in found.channels] == [(channel, cause)]
    assert ProbeFinding.from_json(json.loads(json.dumps(found.to_json()))) == found


def test_one_reversed_gripper_is_not_lost_among_many_joints():
    def widened(take):
        columns = [0, 1, 2] * 12 + [3]
        names = [f"joint_{n}" for n in range(36)] + ["gripper"]
        return replace(
            take, state=take.state[:, columns], action=take.action[:, columns], names=names
        )

    found = probed(scaled(VARIED, [1, 1, 1, -1]), change=widened)
    assert found.change < 0
    assert found.verdict == "hurts"
    assert found.sentence.endswith(" in gripper")


def test_a_small_bad_batch_shows_beside_a_large_baseline():
    found = probed(takes(500, 5, reversed_gripper=True), baseline=takes(100, 150))
    assert found.verdict == "hurts"


def test_random_halves_do_not_differ():
    for seed in range(3):
        drawn = [VARIED[at] for at in np.random.default_rng(seed).permutation(len(VARIED))]
        halves = [probed(drawn[::2]), probed(drawn[1::2])]
        assert compared(halves).startswith("None is clearly better than another.")


def test_the_interval_widens_with_a_batch_whose_episodes_disagree():
    sound = probed(VARIED[:8], baseline=takes(20, 8))
    mixed = probed(VARIED[:7] + scaled(VARIED[7:8], -3), baseline=takes(20, 8))
    assert np.log1p(mixed.high) - np.log1p(mixed.low) > np.log1p(sound.high) - np.log1p(sound.low)


@pytest.mark.parametrize("spread", [0, 1])
def test_it_abstains_where_the_state_does_not_tell_the_action(spread):
    random = np.random.default_rng(0)
    found = probed(VARIED, change=lambda t: replace(t, action=random.normal(0, spread, (40, 4))))
    assert found.verdict == "no_clear_effect"
    assert found.sentence.startswith("Cannot tell: with or without it")
    json.dumps(found.to_json(), allow_nan=False)


def test_it_abstains_with_too_few_episodes():
    assert "3 reference episodes" in probed(VARIED, reference=REFERENCE[:2]).abstained
    assert "3 episodes to train on" in probed(VARIED[:2]).abstained
    assert "no other episodes" in probed(VARIED, baseline=[]).abstained


def test_actions_on_their_own_clock_are_paired_by_time_and_bad_rows_are_dropped():
    state = Stream(np.array([[0.0], [np.nan], [2], [3]]), ["x"], np.arange(4) / 10)
    action = Stream(np.arange(40.0)[:, None], ["x"], np.arange(40) / 100 + 0.001)
    found = examples(Episode(4, None, state, action), None, 0.02, "")
    assert found.inputs["state"].tolist() == [[0], [3]]
    assert found.actions[:, :, 0].tolist() == [[0, 4, 8, 14], [30, 34, 38, 39]]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("probe")
    order = [3, 0, 1, 2]
    names = [reaching.NAMES[at] for at in order]
    sets = {
        "reference": REFERENCE,
        "baseline": BASELINE,
        "reordered": [
            replace(each, state=each.state[:, order], action=each.action[:, order], names=names)
            for each in VARIED
        ],
        "mixed": takes(100, 15, operator="A")
        + takes(200, 15, operator="B", reversed_gripper=True)
        + REFERENCE[:2],
    }
    for name, episodes in sets.items():
        reaching.written(root / name, episodes)
    deliveries.delivery(root / "other robot", episodes=1)
    return root


def run(folders, *arguments):
    given = [f"--reference={folders / 'reference'}", f"--baseline={folders / 'baseline'}"]
    return CliRunner().invoke(main, ["probe", *given, *map(str, arguments)])


def test_the_command_judges_each_candidate_and_its_operators(folders):
    archive = deliveries.zipped(folders / "mixed")
    result = run(folders, folders / "reordered", archive, "--by=operator", "--json")
    reordered, mixed = json.loads(result.stdout)["candidates"]
    assert (result.exit_code, reordered["name"], reordered["verdict"]) == (1, "reordered", "helps")
    operators = [(each["name"], each["verdict"]) for each in mixed["by"]["operator"]]
    assert operators == [("A", "helps"), ("B", "hurts")]
    assert mixed["within"]["operator"]["differences"] == [{"better": "A", "worse": "B"}]
    assert (mixed["episodes"], mixed["sampled"]) == (32, 30)
    assert mixed["notes"][0].endswith("it is also in the reference.")


def test_verdicts_that_differ_are_no_difference_unless_the_intervals_lie_apart():
    good = ProbeFinding("A", -0.3, -0.4, -0.2, "helps")
    unclear = ProbeFinding("B", -0.1, -0.3, 0.1)
    bad = ProbeFinding("C", 0.5, 0.3, 0.7, "hurts")
    gripper = ProbeFinding("D", 0.0, -0.25, 0.2, "hurts", channels=[HarmedChannel("gripper", 3)])
    luck = "“Helps” beside “No clear effect” is no difference where the intervals overlap."

    assert compared([good, unclear]) == f"None is clearly better than another. {luck}"
    assert compared([good, unclear, bad], "rig") == (
        f"The error is clearly higher with rig C than with rig A and rig B. {luck}"
    )
    assert compared([good, gripper]) == "None is clearly better than another over all channels."


def test_the_command_leaves_out_what_has_no_consent_and_tells_of_other_names(folders, tmp_path):
    episodes = reaching.takes(300, 5, consent="yes") + reaching.takes(400, 2, consent="withdrawn")
    for each in episodes:
        each.names = ("a", "b", "c", "grip")

    result = run(folders, reaching.written(tmp_path / "lot", episodes), "--json")

    [found] = json.loads(result.stdout)["candidates"]
    assert found["sampled"] == 5
    assert found["notes"][0].endswith("says that it has no consent.")
    assert found["notes"][1].endswith("were matched by position.")


def test_the_command_says_what_its_measure_is(folders):
    result = run(folders, folders / "reordered", "--by=rig")
    assert result.exit_code == 0
    for words in ("Helps: held-out action error −", "No episode names its rig", "not task success"):
        assert words in result.stdout


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("other robot", "its state has 6 channels"),
        ("reference", "it is also in the reference"),
        ("nothing", "does not exist"),
    ],
)
def test_the_command_refuses_what_it_cannot_train_on(folders, name, cause):
    result = run(folders, folders / name, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_large_set_is_sampled_and_keeps_its_weight(folders, monkeypatch):
    monkeypatch.setattr(datasets, "MOST_EPISODES", 10)
    with ExitStack() as stack:
        dataset = open_dataset(folders / "reordered", "large", Profile(), stack)
        read = stack.enter_context(Prober(dataset)).reference
    assert (len(read.examples), read.seconds) == (10, pytest.approx(30 * 4))


def test_the_policy_sees_where_objects_are_and_a_camera_that_is_named(tmp_path):
    folder = write_lerobot(tmp_path / "filmed", [deliveries.take(0)], version="v3.0")
    [path] = folder.glob("data/*/*.parquet")
    scene = pa.array([[n, 1.0] for n in range(120)], pa.list_(pa.float32()))
    pq.write_table(pq.read_table(path).append_column("observation.environment_state", scene), path)
    with ExitStack() as stack:
        dataset = open_dataset(folder, "filmed", Profile(), stack)
        [read] = stack.enter_context(Prober(dataset, camera="front")).reference.examples
        with pytest.raises(InspectionError, match="it has no camera wrist"):
            stack.enter_context(Prober(dataset, camera="wrist"))
    assert read.inputs["scene"][-1].tolist() == [119, 1]
    assert read.inputs["picture"].shape == (100, 48)
    assert read.inputs["picture"].std(axis=0).max() > 10
