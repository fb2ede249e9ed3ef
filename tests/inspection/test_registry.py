import pkgutil
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

from inspection import CHECKS, InspectionError, checks, judge, open_delivery
from inspection.checks.registry import REGISTRY
from inspection.profile import Profile
from inspection.reports.summary import sheet, summary
from inspection.vision import pictures
from inspection.worker.source import ROW_STEPS, Source
from tests.inspection import audits, deliveries


def test_every_check_is_registered_once_and_documented():
    modules = pkgutil.iter_modules(checks.__path__, "inspection.checks.")
    defined = [getattr(import_module(each.name), "CHECK", None) for each in modules]
    assert sorted(check.name for check in defined if check) == sorted(set(CHECKS)) == sorted(CHECKS)
    manual = (Path(__file__).parents[2] / "docs" / "recordings.md").read_text()
    assert set(CHECKS) <= set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE))


def test_no_two_checks_store_a_measurement_under_one_key(tmp_path):
    delivery = open_delivery(deliveries.delivery(tmp_path, episodes=1), fingerprints=False)
    source = Source(delivery.root, Profile())
    episode = source.read(delivery.episodes[0])
    camera = episode.cameras[0]
    decoded = checks.DecodedCamera(episode, camera, pictures.watch(camera), None)

    of_rows = [step(episode, source.layout(episode)) for step in ROW_STEPS]
    of_camera = [check.measure_camera(decoded) for check in REGISTRY if check.measure_camera]

    for parts in (of_rows, of_camera):
        assert set(Counter(key for part in parts for key in part).values()) == {1}
    assert set(of_rows[0]["cameras"][0]) & {key for part in of_camera for key in part} == {"name"}


def test_only_the_checks_that_are_named_run(tmp_path):
    folder = deliveries.delivery(tmp_path, episodes=2, faults={1: "nan"}, cameras=())
    measurements, _ = audits.measure(folder)

    report = judge(measurements, checks=["length", "timestamps"])

    assert [(list(e.checks), e.usable) for e in report.episodes] == [
        (["timestamps", "length"], True)
    ] * 2
    assert list(report.checked_share) == ["timestamps", "length"]
    assert "structure" not in summary(report, "rows") + " ".join(sheet(report)[0])
    with pytest.raises(InspectionError, match="no check named smell"):
        judge(measurements, checks=["smell"])
