"""The tests of the two long public recordings again, with every episode's video decoded."""

import pytest

from tests.inspection.test_public_recordings import (  # noqa: F401
    test_cr5_is_usable_with_small_gaps_and_a_late_camera,
    test_g1_repeats_frames_and_its_camera_is_late,
)


@pytest.fixture
def filmed():
    return slice(None)
