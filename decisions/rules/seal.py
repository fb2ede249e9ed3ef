"""The PAdES seal over a whole PDF: making it, and checking it."""

import codecs
import re
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from typing import Any

from asn1crypto import cms, pem, x509

from core.errors import DomainError

with warnings.catch_warnings():
    # pyHanko names DSA, which Tengate does not use. Nobody who runs a command can act on that.
    warnings.filterwarnings("ignore", "DSA is deprecated")
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import fields, signers, timestamps, validation
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

TIMESTAMP_SECONDS = 20


class Broken(Exception):
    """The file is not as it was sealed."""


@dataclass(frozen=True)
class Seal:
    sealed_by: str
    fingerprint: str
    trusted: bool
    #: By an RFC 3161 authority. Without one, the time of sealing is the sealer's own word.
    timestamp: datetime | None
    timestamp_trusted: bool
    attachments: dict[str, bytes]


def apply(
    pdf: bytes, pkcs12: bytes, passphrase: bytes | None, *, reason: str, timestamp_url: str = ""
) -> bytes:
    signer = signers.SimpleSigner.load_pkcs12_data(pkcs12, other_certs=[], passphrase=passphrase)
    details = signers.PdfSignatureMetadata(
        field_name="Seal",
        reason=reason,
        md_algorithm="sha256",
        subfilter=fields.SigSeedSubFilter.PADES,
    )
    clock = (
        timestamps.HTTPTimeStamper(timestamp_url, timeout=TIMESTAMP_SECONDS)
        if timestamp_url
        else None
    )
    writer = IncrementalPdfFileWriter(BytesIO(pdf))
    try:
        # pyHanko starts an event loop, which it cannot in a thread that already runs one.
        with ThreadPoolExecutor(1) as thread:
            signing = thread.submit(signers.sign_pdf, writer, details, signer, timestamper=clock)
        return signing.result().getvalue()
    except (timestamps.TimestampRequestError, TimeoutError) as error:
        raise DomainError(
            "The timestamp authority that TENGATE_TIMESTAMP_URL names gave no usable answer."
        ) from error


def certificates(source: bytes) -> list[x509.Certificate]:
    """Every certificate of a PEM file, or the one of a DER file."""
    try:
        # Windows editors and shells mark or widen the text that they save.
        if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            source = source.decode("utf-16").encode()
        source = source.removeprefix(codecs.BOM_UTF8)
        blocks = pem.unarmor(source, multiple=True) if pem.detect(source) else None
        found = [source] if blocks is None else [b for k, _, b in blocks if k == "CERTIFICATE"]
        loaded = [x509.Certificate.load(block) for block in found]
        if loaded and all(certificate.subject is not None for certificate in loaded):
            return loaded
    except (ValueError, TypeError):
        pass
    raise DomainError("This file holds no certificate.")


def fingerprint(certificate: x509.Certificate) -> str:
    return certificate.sha256.hex()


def name_of(certificate: x509.Certificate) -> str:
    return certificate.subject.native.get("common_name") or certificate.subject.human_friendly


def check(pdf: bytes, trust: Sequence[x509.Certificate]) -> Seal:
    """Raises `Broken` unless one valid signature covers every byte. It uses no network."""
    try:
        return _check(pdf, trust)
    except Broken:
        raise
    # A damaged PDF fails in the parser in many ways, which all mean the same.
    except Exception as error:
        raise Broken("The file is damaged or cut short, so its seal cannot be read.") from error


def _check(pdf: bytes, trust: Sequence[x509.Certificate]) -> Seal:
    reader = PdfFileReader(BytesIO(pdf))
    if not reader.embedded_signatures:
        raise Broken("The file has no seal.")
    signature, *others = reader.embedded_signatures
    # pyHanko calls a signature good although later bytes were appended.
    coverage = signature.evaluate_signature_coverage()
    if others or coverage != validation.SignatureCoverageLevel.ENTIRE_FILE:
        raise Broken("Something was added to the file, or taken from it, after it was sealed.")
    # As of the sealing, so that a record outlives its certificate.
    context = ValidationContext(
        trust_roots=list(trust), moment=signature.self_reported_timestamp, allow_fetching=False
    )
    status = validation.validate_pdf_signature(
        signature,
        signer_validation_context=context,
        ts_validation_context=ValidationContext(trust_roots=list(trust), allow_fetching=False),
        key_usage_settings=KeyUsageConstraints(key_usage={"digital_signature", "non_repudiation"}),
        skip_diff=True,
    )
    stamp = status.timestamp_validity
    holds = status.intact and status.valid and (stamp is None or (stamp.intact and stamp.valid))
    if not (holds and _envelope_is_plain(pdf, signature)):
        raise Broken("The file was changed after it was sealed.")
    mark = fingerprint(signature.signer_cert)
    return Seal(
        sealed_by=name_of(signature.signer_cert),
        fingerprint=mark,
        trusted=status.trusted or mark in map(fingerprint, trust),
        timestamp=stamp.timestamp if stamp else None,
        timestamp_trusted=bool(stamp and stamp.trusted),
        attachments=_attachments(reader),
    )


def _envelope_is_plain(pdf: bytes, signature: Any) -> bool:
    """A signature cannot cover its own bytes, so these must be just what `apply` writes."""
    _, start, end, _ = signature.byte_range
    envelope = cms.ContentInfo.load(signature.pkcs7_content)
    written = envelope.dump().hex().upper().encode()
    data, info = envelope["content"], signature.signer_info
    return (
        re.fullmatch(b"<" + written + b"0*>", pdf[start:end]) is not None
        and envelope.contents == envelope["content_type"].dump() + data.dump()
        and (data["version"].native, info["version"].native) == ("v1", "v1")
        and data["encap_content_info"]["content_type"].native == "data"
        and [item.dump() for item in data["digest_algorithms"]] == [info["digest_algorithm"].dump()]
        and info["digest_algorithm"]["parameters"].native is None
        and info["sid"].chosen["issuer"].dump() == signature.signer_cert.issuer.dump()
    )


def _attachments(reader: PdfFileReader) -> dict[str, bytes]:
    try:
        listed = reader.root["/Names"]["/EmbeddedFiles"]["/Names"]
    except KeyError:
        return {}
    files = [item.get_object() for item in list(listed)[1::2]]
    return {str(file["/UF"]): file["/EF"]["/F"].data for file in files}
