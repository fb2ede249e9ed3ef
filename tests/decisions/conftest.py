import pytest

from decisions import keys
from procurement.services import team


@pytest.fixture
def own_key(settings, tmp_path):
    """A signing key that the test may lose or replace."""
    settings.DATA_DIR = tmp_path
    keys.ensure()


@pytest.fixture
def second_approver(cast):
    """`second_approver(purchase)` makes the viewer an approver too."""

    def appoint(purchase, person=cast.viewer):
        team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=["approver"])
        return person

    return appoint
