"""Checks that a request leaves every stored row as it was, the audit chain included."""

from contextlib import contextmanager

import pytest
from django.apps import apps

from core.errors import DomainError


def _rows():
    rows = {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for app in ("core", "procurement", "scorecards")
        for model in apps.get_app_config(app).get_models(include_auto_created=True)
    }
    for chain in rows["core.Chain"]:
        del chain["revision"]  # Taking the lock raises it, which only outdates a cached summary.
    return rows


@contextmanager
def unchanged():
    before = _rows()
    yield
    assert _rows() == before


@contextmanager
def refused(message, *, field=None, error=DomainError):
    """`field` is the input beside which a form shows the message."""
    with unchanged(), pytest.raises(error) as caught:
        yield
    assert str(caught.value) == message
    assert getattr(caught.value, "fields", {}) == ({field: message} if field else {})
