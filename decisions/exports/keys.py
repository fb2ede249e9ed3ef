"""The key that seals this installation's records, and every certificate that it has used."""

import logging
import os
import tempfile
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from django.conf import settings
from django.utils import timezone
from filelock import FileLock

from core.errors import DomainError

logger = logging.getLogger(__name__)

LIFETIME = timedelta(days=30 * 365)


class Key(NamedTuple):
    pkcs12: bytes
    passphrase: bytes | None


def key_path() -> Path:
    return Path(settings.SIGNING_PKCS12 or settings.DATA_DIR / "keys" / "signing-key.p12")


def certificate_path() -> Path:
    """A PEM file of the present certificate and all earlier ones, for `tengate verify --trust`."""
    return settings.DATA_DIR / "keys" / "certificates.pem"


def ensure() -> None:
    """Make the key at first start. A key that has gone missing is not silently replaced."""
    with _lock():
        if not (settings.SIGNING_PKCS12 or key_path().exists() or certificate_path().exists()):
            _write(key_path(), _generate())
    # A faulty key stops sealing, and not the whole server: a certificate can expire any day.
    if cause := fault():
        logger.error("No record can be sealed. %s", cause)


def fault() -> str:
    """Why the key in use cannot seal. Blank if it can."""
    try:
        load()
    except DomainError as error:
        return error.message
    return ""


def rotate() -> None:
    """Seal with a new key from now on. The old certificate stays, so its records stay trusted."""
    if settings.SIGNING_PKCS12:
        raise DomainError(
            "Records are sealed with your organisation's key. To change it, point "
            "TENGATE_SIGNING_PKCS12 at the new file; the old certificate stays trusted."
        )
    with _lock():
        _write(key_path(), _generate())
    load()


def certificates() -> list[x509.Certificate]:
    """Oldest first."""
    return x509.load_pem_x509_certificates(source) if (source := published()) else []


def published() -> bytes:
    path = certificate_path()
    return path.read_bytes() if path.exists() else b""


def described() -> list[tuple[str, str]]:
    """The subject and SHA-256 of each certificate, newest first."""
    return [
        (each.subject.rfc4514_string().removeprefix("CN="), each.fingerprint(hashes.SHA256()).hex())
        for each in reversed(certificates())
    ]


def load() -> Key:
    """The key in use, whose certificate is published before it can seal anything."""
    try:
        source = key_path().read_bytes()
    except OSError as error:
        cure = (
            "Check TENGATE_SIGNING_PKCS12"
            if settings.SIGNING_PKCS12
            else "Restore it from a backup, or make a new one with “tengate key rotate”"
        )
        raise DomainError(
            f"The signing key is missing from the server, or cannot be read. {cure}."
        ) from error
    passphrase = settings.SIGNING_PASSPHRASE.encode() if settings.SIGNING_PKCS12 else b""
    try:
        key, certificate, _ = pkcs12.load_key_and_certificates(source, passphrase or None)
    except ValueError as error:
        raise DomainError(
            "The signing key cannot be opened. It must be a PKCS#12 file, and "
            "TENGATE_SIGNING_PASSPHRASE its passphrase."
        ) from error
    if not (key and certificate):
        raise DomainError("The signing key's file must hold a private key and its certificate.")
    if certificate.not_valid_after_utc < timezone.now():
        ended = certificate.not_valid_after_utc.date()
        raise DomainError(f"The signing certificate expired on {ended}. Install a new one.")
    if certificate.not_valid_before_utc > timezone.now():
        begins = f"{certificate.not_valid_before_utc:%Y-%m-%d %H:%M} UTC"
        raise DomainError(f"The signing certificate is not valid until {begins}.")
    loaded = Key(source, passphrase or None)
    # Tengate's own key needs no trial, which would load pyHanko into every process.
    if settings.SIGNING_PKCS12 and not _can_seal(loaded):
        kind = type(key).__name__.removesuffix("PrivateKey")
        cause = (
            "A trial seal made with it was not valid"
            if isinstance(key, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey)
            else f"Its type is {kind}"
        )
        raise DomainError(
            f"The key in TENGATE_SIGNING_PKCS12 cannot seal a PDF. {cause}. "
            "Use an RSA or ECDSA key, with the certificate that was issued for it."
        )
    _publish(certificate)
    return loaded


@lru_cache(maxsize=1)
def _can_seal(key: Key) -> bool:
    from decisions.rules import seal

    try:
        seal.try_key(*key)
    # Each kind of key that pyHanko cannot use fails in a way of its own.
    except Exception:
        logger.debug("The trial seal failed", exc_info=True)
        return False
    return True


def _publish(certificate: x509.Certificate) -> None:
    with _lock():
        if certificate not in (known := certificates()):
            blocks = [c.public_bytes(serialization.Encoding.PEM) for c in (*known, certificate)]
            _write(certificate_path(), b"".join(blocks))


def _generate() -> bytes:
    key, now = ec.generate_private_key(ec.SECP256R1()), timezone.now()
    # A common name holds at most 64 bytes.
    owner = (settings.ORGANISATION or "Tengate").encode()[:56].decode(errors="ignore")
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"{owner} records")])
    usage = x509.KeyUsage(
        digital_signature=True,
        content_commitment=True,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=False,
        crl_sign=False,
        encipher_only=False,
        decipher_only=False,
    )
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    return pkcs12.serialize_key_and_certificates(
        b"Tengate", key, certificate, None, serialization.NoEncryption()
    )


def _lock() -> FileLock:
    folder = certificate_path().parent
    folder.mkdir(mode=0o700, exist_ok=True)
    return FileLock(folder / ".lock")


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, and readable by its owner alone."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)
