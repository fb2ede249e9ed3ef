import json
import random

import pytest

from inspection import (
    Entry,
    inspect,
    judge,
    measure_rows,
    measure_video,
    open_delivery,
    verify_files,
)
from tests.inspection.deliveries import delivery, zipped


def stored(document):
    """As a database gives it back: strict JSON, with the keys in an order of its own."""
    return json.loads(json.dumps(document, allow_nan=False, sort_keys=True))


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_stored_chunks_in_any_order_give_the_report_of_one_call(tmp_path, version):
    faults = {1: "frozen", 2: "nan", 3: "gap", 4: "short"}
    folder = delivery(tmp_path / "lot", episodes=6, faults=faults, version=version)
    opened = open_delivery(folder)
    entries = [Entry.from_json(stored(entry.to_json())) for entry in opened.episodes]
    random.Random(1).shuffle(entries)
    rows = map(stored, measure_rows(opened.root, entries))
    video = map(stored, measure_video(opened.root, entries))

    measured = zip(entries, rows, video, strict=True)
    report = judge(measured, declared=stored(opened.declared), files=stored(verify_files(folder)))

    causes = [episode.cause for episode in report.episodes]
    assert causes == [None, "camera", "structure", "timestamps", "length", None]
    assert report.usable_hours == pytest.approx(8 / 3600)
    assert report.to_json() == inspect(zipped(folder)).to_json()


def test_a_fingerprint_follows_the_content_into_another_layout(tmp_path):
    def fingerprints(name, **options):
        folder = delivery(tmp_path / name, episodes=2, cameras=(), **options)
        return [entry.fingerprint for entry in open_delivery(folder).episodes]

    assert fingerprints("a") == fingerprints("b", version="v3.0")
    assert len({*fingerprints("c"), *fingerprints("d", seed=1)}) == 4
