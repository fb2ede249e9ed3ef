"""Keep a backup by this version: `python -m tests.recovery.make_sample`.

A sample that a release has shipped is the proof that later versions still restore its backups.
Never make that one again: each version gets a file of its own. Its key and passwords open nothing.
"""

import json
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

from tests.decisions.make_sample import open_scratch_workspace

SAMPLES = Path(__file__).with_name("samples")
#: The product's, which the tests otherwise replace with a quick one.
HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]


def stated_version():
    """An environment that still has the last one installed would write over that one's samples."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    if (installed := version("tengate")) != project["version"]:
        sys.exit(f"{installed} is installed, not {project['version']}. Run `make setup-tests`.")
    return installed


def main():
    target = SAMPLES / f"{stated_version()}.zip"
    if target.exists():
        sys.exit(f"{target} exists. Raise the version first.")
    open_scratch_workspace()
    from django.conf import settings
    from django.test.utils import setup_test_environment

    from tengate.recovery import backup
    from tests.recovery import example

    setup_test_environment()
    settings.PASSWORD_HASHERS = HASHERS
    known = example.fill()
    SAMPLES.mkdir(exist_ok=True)
    made = backup.write(target)
    known["made_at"] = made.made_at.isoformat()
    target.with_suffix(".json").write_text(json.dumps(known, indent=1) + "\n")


if __name__ == "__main__":
    main()
