import asyncio
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import pytest
import time_machine
from asn1crypto import keys as asn1_keys
from asn1crypto import tsp
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from django.utils import timezone
from pypdf import PdfWriter

from core.errors import DomainError
from decisions import keys, printing
from decisions.rules import seal

DER = serialization.Encoding.DER


def sealed_page():
    writer, target = PdfWriter(), BytesIO()
    writer.add_blank_page(100, 100)
    writer.write(target)
    return printing.sealed(target.getvalue(), keys.load(), reason="Test")


def issue(name, extension, *, issuer=None):
    """A key and its certificate for 30 days, signed by the pair `issuer` or by itself."""
    key, now = rsa.generate_private_key(65537, 2048), timezone.now()
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    builder = x509.CertificateBuilder(
        issuer[1].subject if issuer else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(days=1),
        now + timedelta(days=30),
    )
    signer = issuer[0] if issuer else key
    return key, builder.add_extension(extension, critical=True).sign(signer, hashes.SHA256())


def trusting(certificate):
    return seal.certificates(certificate.public_bytes(DER))


def test_a_new_key_leaves_old_records_valid(own_key):
    old, old_certificates = sealed_page(), seal.certificates(keys.published())

    keys.rotate()

    new, certificates = sealed_page(), seal.certificates(keys.published())
    assert [seal.check(each, certificates).trusted for each in (old, new)] == [True, True]
    assert not seal.check(new, old_certificates).trusted
    assert keys.key_path().stat().st_mode & 0o777 == 0o600


def test_the_organisations_certificate_is_trusted_through_its_authority_even_once_expired(
    own_key, settings, tmp_path
):
    authority = issue("Our authority", x509.BasicConstraints(ca=True, path_length=None))
    signing_only = x509.KeyUsage(True, *[False] * 8)
    key, certificate = issue("Our purchasing", signing_only, issuer=authority)
    locked = serialization.BestAvailableEncryption(b"open sesame")
    (file := tmp_path / "ours.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"ours", key, certificate, None, locked)
    )
    settings.SIGNING_PKCS12 = str(file)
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


@pytest.fixture
def clock(settings):
    """An RFC 3161 authority on loopback, which answers while `clock.is_up`."""
    usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
    key, certificate = issue("Our clock", usage)
    secret = key.private_bytes(DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    stamper = seal.timestamps.DummyTimeStamper(
        trusting(certificate)[0], asn1_keys.PrivateKeyInfo.load(secret)
    )

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
            if not server.is_up:
                return self.send_error(503)
            self.send_response(200)
            self.send_header("Content-Type", "application/timestamp-reply")
            self.end_headers()
            return self.wfile.write(asyncio.run(stamper.async_request_tsa_response(asked)).dump())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.is_up, server.certificate = True, certificate
        settings.TIMESTAMP_URL = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_timestamp_is_added_and_checked_and_its_absence_stops_the_sealing(own_key, clock):
    before = timezone.now().replace(microsecond=0)

    pdf = sealed_page()

    ours = seal.certificates(keys.published())
    found = seal.check(pdf, ours + trusting(clock.certificate))
    assert before <= found.timestamp <= timezone.now()
    assert (found.trusted, found.timestamp_trusted) == (True, True)
    found = seal.check(pdf, ours)
    assert (found.trusted, found.timestamp_trusted) == (True, False)
    clock.is_up = False
    with pytest.raises(DomainError, match="timestamp authority"):
        sealed_page()
