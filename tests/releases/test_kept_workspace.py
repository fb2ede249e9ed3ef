"""What has no row in a kept workspace is not tested through an upgrade."""

import pytest
from django.apps import apps

from tests.releases import tables
from tests.releases.surface import RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_every_model_has_a_row_or_a_reason(release):
    """If this fails, add the row to the example, and keep the release again."""
    unfilled = tables.unfilled(tables.kept_rows(release))

    if release.name == "0.1.0":
        # It was kept before this rule, and shows that a gap is noticed.
        assert {"decisions.debrief", "procurement.submission_files"} < set(unfilled)
        assert not {"core.user", "auth.group"} & set(unfilled)
    else:
        assert unfilled == []


def test_only_models_that_exist_have_a_reason():
    labels = {model._meta.label_lower for model in apps.get_models(include_auto_created=True)}

    assert set(tables.MAY_BE_EMPTY) <= labels
