"""Seal a sample record: `python -m tests.decisions.make_sample`. `--schema` writes the JSON schema.

A sample that a release has shipped is the proof that later versions still verify its format.
Keep that one, and give a new format's sample a folder of its own.
"""

import json
import os
import sys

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
    from tests import cast
    from tests.decisions import build, example
    from tests.decisions.pdfs import SAMPLE

    record = build.seal(example.signed(cast.create()))
    SAMPLE.mkdir(exist_ok=True)
    (SAMPLE / "record.pdf").write_bytes(build.read(record.file))
    (SAMPLE / "certificates.pem").write_bytes(keys.published())


def write_schema():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from decisions.rules.snapshot import Snapshot
    from tests.decisions.pdfs import SCHEMA

    schema = Snapshot.model_json_schema(mode="serialization")
    SCHEMA.write_text(json.dumps(schema, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    write_schema() if "--schema" in sys.argv else main()
