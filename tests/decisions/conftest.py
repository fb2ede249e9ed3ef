import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from decisions.exports import keys, printing
from procurement.services import team
from tests.decisions import authority


@pytest.fixture
def own_key(settings, tmp_path):
    """A signing key that the test may lose or replace."""
    settings.DATA_DIR = tmp_path
    keys.ensure()


@pytest.fixture
def install_key(own_key, settings, tmp_path):
    """`install_key(key, certificate)` makes them the organisation's, and returns their file."""

    def install(key, certificate):
        locked = serialization.BestAvailableEncryption(b"open sesame")
        content = pkcs12.serialize_key_and_certificates(b"ours", key, certificate, None, locked)
        (file := tmp_path / "ours.p12").write_bytes(content)
        settings.SIGNING_PKCS12, settings.SIGNING_PASSPHRASE = str(file), "open sesame"
        return file

    return install


@pytest.fixture
def clock(own_key, settings, tmp_path, monkeypatch):
    """Every seal is dated by a real timestamp authority."""
    for name in ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with authority.timestamps(tmp_path) as server:
        settings.TIMESTAMP_URL = server.url
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", server.ca_bundle)
        yield server


@pytest.fixture
def short_records(monkeypatch):
    """Records of page one alone, with their attachments and seal. The other pages take seconds."""
    monkeypatch.setattr(printing, "RECORD", printing.PAGE_ONE)
    monkeypatch.setattr(printing, "FIRST_PAGE_LIMITS", printing.FIRST_PAGE_LIMITS[-1:])


@pytest.fixture
def second_approver(cast):
    """`second_approver(purchase)` makes the viewer an approver too."""

    def appoint(purchase, person=cast.viewer):
        team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=["approver"])
        return person

    return appoint
