import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
ADDED = Path(__file__).parent / "added_check"


def test_a_check_is_one_module_and_one_line_of_the_registry(tmp_path):
    """In another process, since plans and forms read the registry when they are imported."""
    checks = shutil.copytree(ROOT / "inspection", tmp_path / "inspection") / "checks"
    shutil.copy(ADDED / "made_up.py", checks)
    registry = checks / "registry.py"
    listed = registry.read_text().replace(".CHECK,\n)", ".CHECK,\n    made_up.CHECK,\n)")
    registry.write_text(f"from inspection.checks import made_up\n{listed}")
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    # On SQLite, so that it cannot drop this run's test database.
    environment.pop("DATABASE_URL", None)
    options = [
        "-q",
        "-p",
        "no:cacheprovider",
        "-o",
        "pythonpath=",
        "-o",
        "django_find_project=false",
        "--basetemp",
        tmp_path / "run",
    ]

    done = subprocess.run(
        [sys.executable, "-P", "-m", "pytest", *options, ADDED / "scenarios.py"],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.returncode == 0, done.stdout + done.stderr
