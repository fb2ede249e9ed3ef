import hashlib
import shutil

import boto3
import pytest

from core.errors import DomainError
from pilots.selectors import inspection_status
from pilots.services import batches, sources
from tests.inspection import deliveries
from tests.needs import missing
from tests.pilots import build
from tests.servers import S3_KEYS, s3_server


@pytest.fixture
def store(tmp_path, settings, monkeypatch):
    """A SeaweedFS of the test's own on loopback, which the settings point at."""
    if not shutil.which("weed"):
        missing("SeaweedFS (weed) is not on PATH")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")

    settings.DELIVERY_S3_ACCESS_KEY, settings.DELIVERY_S3_SECRET_KEY = S3_KEYS.values()
    settings.DELIVERY_S3_PREFIXES = ["s3://bought/in"]
    with s3_server(tmp_path) as settings.DELIVERY_S3_ENDPOINT:
        service = boto3.resource(
            "s3",
            aws_access_key_id=S3_KEYS["accessKey"],
            aws_secret_access_key=S3_KEYS["secretKey"],
            region_name="us-east-1",
            endpoint_url=settings.DELIVERY_S3_ENDPOINT,
        )
        yield service.create_bucket(Bucket="bought")


def upload(store, folder, prefix):
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        store.put_object(Key=f"{prefix}/{file.relative_to(folder)}", Body=file.read_bytes())


def test_a_prefix_within_the_allowed_ones_is_copied_and_inspected(cast, store, tmp_path):
    upload(store, deliveries.delivery(tmp_path / "pilot", episodes=2, cameras=()), "in/pilot")
    pilot = build.planned(cast, build.offer(cast), must_run=["structure"])

    def add(location):
        return batches.add_location(actor=cast.lead, delivery=pilot, location=location)

    for outside in ("s3://bought/internal", "s3://bought/in/../internal", "s3://other/in"):
        with pytest.raises(DomainError, match="Give a prefix within s3://bought/in/"):
            add(outside)
    add("s3://bought/in/pilot")
    add("s3://bought/in/absent")

    assert build.settled(pilot).inputs.durations.usable_s == 8
    assert inspection_status.status(pilot).failures == [
        "Batch 2: There is nothing under s3://bought/in/absent/."
    ]


def test_markers_doubled_slashes_and_a_single_zip_are_all_read(cast, store, tmp_path):
    def recorded(seed):
        return deliveries.delivery(tmp_path / f"lot{seed}", episodes=1, cameras=(), seed=seed)

    # SeaweedFS takes `data` only before the keys beneath it, and tidies it and `//` away.
    for marker in ("in/odd/", "in/odd/data", "in/odd/meta/"):
        store.put_object(Key=marker, Body=b"")
    upload(store, recorded(0), "in/odd/")
    archive = deliveries.zipped(recorded(10)).read_bytes()
    store.put_object(Key="in/one.zip", Body=archive)
    store.put_object(Key="in/one.zip.sha256", Body=b"not part of it")
    pilot = build.planned(cast, build.offer(cast), must_run=["structure"])

    for location in ("s3://bought/in/odd", "s3://bought/in/one.zip"):
        batch = batches.add_location(actor=cast.lead, delivery=pilot, location=location)

    assert build.settled(pilot).inputs.durations.usable_s == 8
    assert inspection_status.status(pilot).failures == []
    batch.refresh_from_db()
    assert (batch.name, batch.sha256) == (location, hashlib.sha256(archive).hexdigest())
    assert not (batch.folder / "copy").exists()


def test_keys_that_no_disk_could_hold_side_by_side_lose_nothing():
    """Amazon keeps such keys as they are. SeaweedFS tidies some of them."""
    contents = {
        "in/": "",
        "in//top.h5": "top",
        "in/data": "",
        "in/data/1": "one",
        "in/data//1": "one",
        "in/data//2.h5": "other two",
        "in/data/2.h5": "two",
        "in/data/empty": "",
        "in/notes": "a file",
        "in/notes/./a": "a",
    }
    objects = [sources.S3Object(key, len(text), f"#{text}") for key, text in contents.items()]

    names = sources.local_names("in/", objects)

    assert {str(name): contents[each.key] for name, each in names.items()} == {
        "top.h5": "top",
        "data/1": "one",
        "data/2.h5": "two",
        "data/2 (2).h5": "other two",
        "data/empty": "",
        "notes (2)": "a file",
        "notes/a": "a",
    }
    with pytest.raises(DomainError, match="leads outside the delivery"):
        sources.local_names("in/", [sources.S3Object("in/a/../../b", 1, "")])
