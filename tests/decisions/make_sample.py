"""Renew the sample `measured-record.pdf`: `python -m tests.decisions.make_sample`.

It is the record of the demo's signed purchase. `--schema` writes the JSON schema instead.

`record.pdf` was shipped by a release, and is the proof that later versions still verify its
format. It is never renewed.
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import django
from django.core.management import call_command


def open_scratch_workspace():
    """An empty database and data folder, which are removed at exit."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ.pop("DATABASE_URL", None)
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)


def main():
    os.environ["TENGATE_ORGANISATION"] = "Example Robotics"
    open_scratch_workspace()
    from decisions.exports import keys
    from tengate.demo import clock, recordings, story
    from tengate.demo.cast import Cast
    from tests.decisions import build
    from tests.decisions.pdfs import SAMPLE

    cast = Cast()
    with tempfile.TemporaryDirectory() as folder, clock.adjustable():
        pilots = story.shortlisted(cast)
        keys.ensure()
        story.inspect(cast, pilots, partial(recordings.archive, Path(folder)))
        record = story.award(cast, *pilots)
    (SAMPLE / "measured-record.pdf").write_bytes(build.read(record.file))
    (SAMPLE / "measured-certificates.pem").write_bytes(keys.published())


def write_schema():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from decisions.rules.snapshot import Snapshot
    from tests.decisions.pdfs import SCHEMA

    schema = Snapshot.model_json_schema(mode="serialization")
    SCHEMA.write_text(json.dumps(schema, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    write_schema() if "--schema" in sys.argv else main()
