import pytest

from pilots.rules import requirements
from procurement.rules.spec import Requirement


@pytest.mark.parametrize(
    ("option", "found", "expected"),
    [
        ("rosbag1", "rosbag1", True),
        ("ROS 1 bag", "rosbag1", True),
        ("rosbag2", "rosbag1", False),
        ("ROS 2 bag", "rosbag2", True),
        ("Zarr", "zarr", True),
        ("Zarr replay buffer", "zarr", True),
        ("LeRobot", "lerobot-v2.1", True),
        ("LeRobot v3", "lerobot-v3.0", True),
        ("lerobot 2.1", "lerobot-v2.1", True),
        ("LeRobot v3", "lerobot-v2.1", False),
        ("LeRobot v2.1", "lerobot-v2.0", False),
        ("LeRobot v3", "lerobot-v3.0, hdf5", False),
        ("LeRobot v2.1 or later", "lerobot-v3.0", None),
        ("Zarr v3", "zarr", None),
        ("HDF5 in our layout", "hdf5", None),
        ("Parquet", "hdf5", False),
    ],
)
def test_a_format_is_recognised_as_the_spec_spells_it(option, found, expected):
    item = Requirement(key="delivery_format", label="Format", comparison="one_of", options=[option])
    assert requirements._format(item, found).meets_limit is expected
