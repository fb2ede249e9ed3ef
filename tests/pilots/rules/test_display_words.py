from decimal import Decimal

import pytest

from pilots.rules import plots, requirements
from pilots.rules.display_words import reworded, short_camera_names
from pilots.rules.evidence import Count, PilotInputs, Thresholds
from pilots.rules.measured import Measured
from pilots.rules.metrics import evaluate
from procurement.rules.spec import Requirement


def result(**inputs):
    return evaluate(PilotInputs(thresholds=Thresholds(label_accuracy=Decimal("0.97")), **inputs))


def test_a_close_result_is_explained_without_jargon():
    close, closer = (
        result(labels=Count(hits=hits, total=150)).metric("label_accuracy") for hits in (149, 146)
    )

    assert reworded(close.note) == (
        "Too close to the threshold to be sure. "
        f"About {close.more_samples} more labels would settle it."
    )
    assert reworded(closer.note) == (
        "Too close to the threshold to be sure. More labels are unlikely to settle it."
    )


def test_missing_trials_say_what_to_train():
    assert reworded(result().metric("policy_delta").note) == (
        "Needs trials of your policy, trained with and without this data."
    )


def test_a_missing_stream_is_named_without_the_two_lists():
    limit = Requirement(
        key="streams", label="Streams", comparison="all_of", options=["Actions", "Depth"]
    )
    found = Measured(
        requirement=limit, options=("Actions",), meets_limit=False, note="Missing: Depth."
    )
    [breach] = requirements.breaches([found], result(), {})

    assert reworded(breach.description) == "Streams: missing Depth."


def test_a_camera_loses_its_prefix():
    stored = "Camera observation.images.left.top lags observation.image.wrist."
    assert short_camera_names(stored) == "Camera left.top lags wrist."


@pytest.mark.parametrize(
    "text",
    [
        "videos/observation.images.front/episode_000001.mp4 is missing.",
        "observation.images.front/episode_000001.mp4 is missing.",
        "Set `observation.images.front` in the profile.",
        "Camera observation.image is frozen.",
    ],
)
def test_a_path_a_setting_and_a_camera_without_a_name_stay_whole(text):
    assert short_camera_names(text) == text


@pytest.mark.parametrize(
    ("values", "extent"),
    [
        ([9.91e-05, 1], "0.00 to 1.00"),
        ([-0.3134, 0.468], "−0.313 to 0.468"),
        ([-1e-9, 4095], "0 to 4,095"),
        ([0, 0], "0.00 to 0.00"),
    ],
)
def test_a_plot_gives_its_range_without_exponents(values, extent):
    channel = {"name": "gripper", "state": values, "action": None}
    [plot] = plots.plots({"seconds": [0, 1], "channels": [channel]})
    assert plot.extent == extent
