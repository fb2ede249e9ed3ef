"""Dataset checks, built through the services."""

import io
import tempfile
from pathlib import Path

from pilots.services import checks
from tests.conftest import run_queued_jobs
from tests.inspection import deliveries


def uploaded(person, file, **options):
    content = file.read_bytes()
    check = checks.start_upload(actor=person, name=file.name, size=len(content), **options)
    checks.receive(actor=person, check=check, offset=0, content=io.BytesIO(content))
    run_queued_jobs()
    return type(check).objects.get(pk=check.pk)


def checked(person, **options):
    """The options are those of `deliveries.delivery`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = deliveries.delivery(Path(scratch) / "totes", **options)
        return uploaded(person, deliveries.zipped(folder))
