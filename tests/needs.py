import os

import pytest


def missing(what):
    """Skip for want of something outside the repository; under CI that is a failure."""
    if os.environ.get("CI"):
        pytest.fail(what, pytrace=False)
    pytest.skip(what)
