import shutil

import pytest

from core.errors import DomainError
from pilots import inspecting
from pilots.services import batches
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
    from pyarrow import fs

    settings.DELIVERY_S3_ACCESS_KEY, settings.DELIVERY_S3_SECRET_KEY = S3_KEYS.values()
    with s3_server(tmp_path) as settings.DELIVERY_S3_ENDPOINT:
        yield fs.S3FileSystem(
            access_key=S3_KEYS["accessKey"],
            secret_key=S3_KEYS["secretKey"],
            region="us-east-1",
            endpoint_override=settings.DELIVERY_S3_ENDPOINT,
            allow_bucket_creation=True,
        )


def test_a_prefix_within_the_allowed_ones_is_copied_and_inspected(cast, store, settings, tmp_path):
    folder = deliveries.delivery(tmp_path / "pilot", episodes=2, cameras=())
    store.create_dir("bought")
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        with store.open_output_stream(f"bought/in/pilot/{file.relative_to(folder)}", None) as out:
            out.write(file.read_bytes())
    settings.DELIVERY_S3_PREFIXES = ["s3://bought/in"]
    pilot = build.planned(cast, build.offer(cast), must_run=["structure"])

    def add(location):
        return batches.add_location(actor=cast.lead, delivery=pilot, location=location)

    for outside in ("s3://bought/internal", "s3://bought/in/../internal", "s3://other/in"):
        with pytest.raises(DomainError, match="Give a prefix within s3://bought/in/"):
            add(outside)
    add("s3://bought/in/pilot")
    add("s3://bought/in/absent")

    assert build.settled(pilot).inputs.durations.usable_s == 8
    assert inspecting.of(pilot).failures == [
        "Batch 2: There is nothing under s3://bought/in/absent/."
    ]
