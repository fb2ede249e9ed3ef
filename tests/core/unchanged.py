"""Checks that an act leaves every table as it was."""

from contextlib import contextmanager

import pytest
from django.apps import apps

from core.errors import DomainError
from core.models import Chain


def _rows():
    # Taking a chain's lock writes to its row. Its entries are compared.
    models = set(apps.get_models(include_auto_created=True)) - {Chain}
    return {each: list(each._base_manager.order_by("pk").values()) for each in models}


@contextmanager
def unchanged():
    before = _rows()
    yield
    assert _rows() == before


@contextmanager
def refused(cause, field=None, *, error=DomainError):
    with unchanged(), pytest.raises(error) as caught:
        yield
    assert cause in str(caught.value)
    if field:
        assert list(caught.value.fields) == [field]
