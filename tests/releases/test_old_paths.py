import importlib
import subprocess
import sys

import pytest

from old_paths import MOVED
from tests.releases.surface import ROOT


@pytest.mark.parametrize("old", MOVED)
def test_an_old_path_warns_and_gives_the_moved_module_itself(old, monkeypatch):
    monkeypatch.delitem(sys.modules, old, raising=False)

    with pytest.warns(DeprecationWarning, match=f"^{old} has moved to {MOVED[old]}"):
        module = importlib.import_module(old)

    assert module is importlib.import_module(MOVED[old])


def test_a_program_that_starts_with_an_old_import_is_told_its_own_line_and_needs_no_django():
    code = "from inspection.measuring import Source; import sys; print('django' in sys.modules)"

    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)

    assert done.stdout == "False\n"
    assert done.stderr.startswith("<string>:1: DeprecationWarning: inspection.measuring has moved")
