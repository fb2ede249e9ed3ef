"""Keep what this version promises, in a folder of its name: `python -m tests.releases.keep`.

docs/releases.md says when to run it. It adds what the folder lacks and replaces nothing.
"""

import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.decisions.make_sample import open_scratch_workspace


def keep_surface(release):
    from tests.releases import json_outputs, python_names, surface

    with tempfile.TemporaryDirectory() as scratch:
        outputs = json_outputs.offline(Path(scratch)) | json_outputs.on_a_workspace(Path(scratch))
    found = surface.commands() | surface.printed_keys(outputs) | surface.settings()
    found |= surface.tasks() | surface.routes() | surface.api(surface.openapi())
    surface.write(release, found | python_names.present())


def main():
    release = Path(__file__).with_name(version("tengate"))
    release.mkdir(exist_ok=True)
    open_scratch_workspace()
    if not (release / "surface.txt").exists():
        keep_surface(release)


if __name__ == "__main__":
    main()
