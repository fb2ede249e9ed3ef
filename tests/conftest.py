import os
from pathlib import Path

import pytest

from tests.needs import missing


@pytest.fixture(scope="session")
def recordings():
    """The folder of real public recordings."""
    folder = os.environ.get("TENGATE_RECORDINGS")
    if not folder or not Path(folder).is_dir():
        missing("TENGATE_RECORDINGS does not name the folder of public recordings")
    return Path(folder)
