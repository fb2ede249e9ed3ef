"""As `tests.core.unchanged.refused`, for a refusal whose every word is known."""

from contextlib import contextmanager

import pytest

from core.errors import DomainError
from tests.core.unchanged import unchanged


@contextmanager
def refused(message, *, field=None, error=DomainError):
    """`field` is the input beside which a form shows the message."""
    with unchanged(), pytest.raises(error) as caught:
        yield
    assert str(caught.value) == message
    assert getattr(caught.value, "fields", {}) == ({field: message} if field else {})
