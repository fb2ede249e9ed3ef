import pytest

from decisions import keys, printing
from procurement.services import team


@pytest.fixture
def own_key(settings, tmp_path):
    """A signing key that the test may lose or replace."""
    settings.DATA_DIR = tmp_path
    keys.ensure()


@pytest.fixture
def short_records(monkeypatch):
    """Records of page one alone, with their attachments and seal. The other pages take seconds."""
    monkeypatch.setattr(printing, "RECORD", printing.PAGE_ONE)
    monkeypatch.setattr(printing, "ROOMS", printing.ROOMS[-1:])


@pytest.fixture
def second_approver(cast):
    """`second_approver(purchase)` makes the viewer an approver too."""

    def appoint(purchase, person=cast.viewer):
        team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=["approver"])
        return person

    return appoint
