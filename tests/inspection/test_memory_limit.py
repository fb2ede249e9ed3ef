import sys

import h5py
import pytest

from inspection import InspectionError, inspect, open_delivery, read_signals, urdf_joints
from inspection.limits import MEMORY_VARIABLE
from inspection.worker import client
from tests.inspection.audits import audit, reason
from tests.inspection.deliveries import delivery, take
from tests.inspection.formats import write_aloha

GREEDY = """
import os
from inspection.worker import server
from inspection.readers import lerobot
sound = lerobot.Reader.read
def read(self, entry):
    if entry.id == "1":
        bytearray(600_000_000)
    if entry.id == "2":
        os.write(2, b"terminate called after throwing an instance of 'std::bad_alloc'")
        os.abort()
    return sound(self, entry)
lerobot.Reader.read = read
server.serve()
"""
OVER = "needs more than the limit of 500 MB of memory"


def test_a_breach_of_the_cap_costs_one_episode_of_those_read_together(tmp_path, monkeypatch):
    monkeypatch.setenv(MEMORY_VARIABLE, "500000000")
    monkeypatch.setattr(client, "COMMAND", [sys.executable, "-c", GREEDY])
    folder = delivery(tmp_path, episodes=4, cameras=())

    report = inspect(folder)

    assert [episode.usable for episode in report.episodes] == [True, False, False, True]
    assert {reason(report, "structure", at) for at in (1, 2)} == {f"The episode's reader {OVER}."}
    with pytest.raises(InspectionError, match=OVER):
        read_signals(folder, open_delivery(folder, fingerprints=False).episodes[1])


@pytest.mark.parametrize("value", ["2GB", "2000"])
def test_a_cap_that_cannot_work_is_refused_by_name(tmp_path, monkeypatch, value):
    monkeypatch.setenv(MEMORY_VARIABLE, value)

    with pytest.raises(InspectionError, match=f"{MEMORY_VARIABLE} must be a number of bytes"):
        inspect(delivery(tmp_path, episodes=1, cameras=()))


def test_hdf5_rows_that_were_never_written_are_no_hours(tmp_path):
    write_aloha(tmp_path / "a.hdf5", take(0))
    with h5py.File(tmp_path / "b.hdf5", "w") as file:
        file.create_dataset("action", (10**6, 7), "f4", chunks=(1000, 7))[:1000] = 1

    report = audit(tmp_path, video=False)

    assert [episode.usable for episode in report.episodes] == [True, False]
    assert "999,000 rows that were never written" in reason(report, "structure", 1)


def test_a_urdf_of_countless_tags_is_refused():
    with pytest.raises(InspectionError, match="limit of 200,000 tags"):
        urdf_joints(f"<robot>{'<a/>' * 200_000}</robot>")
