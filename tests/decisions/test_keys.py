import os
import subprocess
import sys
from datetime import timedelta

import pytest
import time_machine
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa
from django.utils import timezone

from core.errors import DomainError
from decisions.exports import keys
from decisions.rules import seal
from tests.decisions import build
from tests.decisions.authority import IS_AUTHORITY, SIGNS, issue
from tests.decisions.pdfs import sealed_page, trusting

ED25519 = "The key in TENGATE_SIGNING_PKCS12 cannot seal a PDF. Its type is Ed25519."


def issued_for(key, **options):
    return issue("Ours", SIGNS, issuer=issue("Root", IS_AUTHORITY), key=key, **options)


def test_a_new_key_leaves_old_records_valid(own_key):
    old, old_certificates = sealed_page(), seal.certificates(keys.published())

    keys.rotate()

    new, certificates = sealed_page(), seal.certificates(keys.published())
    assert [seal.check(each, certificates).trusted for each in (old, new)] == [True, True]
    assert not seal.check(new, old_certificates).trusted
    assert keys.key_path().stat().st_mode & 0o777 == 0o600


def test_the_organisations_certificate_is_trusted_through_its_authority_even_once_expired(
    install_key, settings
):
    authority = issue("Our authority", IS_AUTHORITY)
    key = rsa.generate_private_key(65537, 2048)
    _, certificate = issue("Our purchasing", SIGNS, issuer=authority, key=key)
    install_key(key, certificate)
    settings.SIGNING_PASSPHRASE = ""
    with pytest.raises(DomainError, match="TENGATE_SIGNING_PASSPHRASE"):
        sealed_page()
    settings.SIGNING_PASSPHRASE = "open sesame"

    pdf = sealed_page()

    assert keys.certificates()[-1] == certificate
    with time_machine.travel(timezone.now() + timedelta(days=400)):
        found = seal.check(pdf, trusting(authority[1]))
        with pytest.raises(DomainError, match="The signing certificate expired on"):
            sealed_page()
    assert (found.sealed_by, found.trusted) == ("Our purchasing", True)


@pytest.mark.parametrize(
    ("key", "days", "fault"),
    [
        (ed25519.Ed25519PrivateKey.generate(), (-1, 9), ED25519),
        (ed448.Ed448PrivateKey.generate(), (-1, 9), "Its type is Ed448."),
        (ec.generate_private_key(ec.SECP384R1()), (2, 9), "is not valid until"),
    ],
    ids=["Ed25519", "Ed448", "early"],
)
def test_a_key_that_cannot_seal_is_named_and_not_published(install_key, key, days, fault):
    install_key(*issued_for(key, days=days))

    assert fault in keys.fault()
    assert len(keys.certificates()) == 1


def test_such_a_key_shows_before_anybody_signs(cast, web, install_key):
    decision = build.proposed(cast, *build.informal(cast))
    install_key(*issued_for(ed25519.Ed25519PrivateKey.generate()))

    assert ED25519 in web(cast.approver).get(build.signing_page(decision.pk)).text


def test_such_a_key_is_reported_at_the_first_start_and_by_check(install_key, tmp_path):
    file = install_key(*issued_for(ed25519.Ed25519PrivateKey.generate()))
    environment = {
        "PATH": os.environ["PATH"],
        "DJANGO_SETTINGS_MODULE": "tengate.settings",
        "TENGATE_DATA_DIR": str(tmp_path / "data"),
        "TENGATE_SIGNING_PKCS12": str(file),
        "TENGATE_SIGNING_PASSPHRASE": "open sesame",
    }
    add_a_person = (
        "import django; django.setup(); from core.models import User; "
        "User.objects.create(email='lead@example.com', name='Lead')"
    )

    migrated, _, checked = [
        subprocess.run([sys.executable, *words], env=environment, capture_output=True, text=True)
        for words in (
            ("-m", "tengate", "migrate"),
            ("-c", add_a_person),
            ("-m", "tengate", "check"),
        )
    ]

    assert (migrated.returncode, checked.returncode) == (0, 1), checked.stderr
    assert f"No record can be sealed. {ED25519}" in migrated.stderr
    assert "Traceback" not in migrated.stderr
    assert f"The signing key: {ED25519}" in checked.stdout
