"""The PAdES seal over a whole PDF: making it, and checking it."""

import codecs
import re
import ssl
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from io import BytesIO
from typing import Any

import aiohttp
from asn1crypto import cms, pem, x509

from core.errors import DomainError

with warnings.catch_warnings():
    # pyHanko names DSA, which Tengate does not use. Nobody who runs a command can act on that.
    warnings.filterwarnings("ignore", "DSA is deprecated")
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.pdf_utils.writer import PageObject, PdfFileWriter
    from pyhanko.sign import fields, signers, timestamps, validation
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

TIMESTAMP_SECONDS = 20
NO_TIMESTAMP = "The timestamp authority that TENGATE_TIMESTAMP_URL names gave no usable answer."
ADDED = "Something was added to the file, or taken from it, after it was sealed."
DAMAGED = "The file is damaged or cut short, so its seal cannot be read."
SIGNED_RANGE = re.compile(rb"/ByteRange ?\[ ?0 \d{1,12} (\d{1,12}) (\d{1,12}) ?\]")
ENDING = re.compile(rb"startxref\s+\d+\s+%%EOF")


class BrokenSeal(Exception):
    """The file is not as it was sealed."""


@dataclass(frozen=True)
class Seal:
    sealed_by: str
    fingerprint: str
    trusted: bool
    #: By an RFC 3161 authority. Without one, the time comes from the sealing server's clock.
    timestamp: datetime | None
    timestamp_trusted: bool
    attachments: dict[str, bytes]


def apply(
    pdf: bytes,
    pkcs12: bytes,
    passphrase: bytes | None,
    *,
    reason: str,
    timestamp_url: str = "",
    ca_bundle: str = "",
) -> bytes:
    """`ca_bundle` names a PEM file of authorities to trust for HTTPS, besides the system's."""
    signer = signers.SimpleSigner.load_pkcs12_data(pkcs12, other_certs=[], passphrase=passphrase)
    details = signers.PdfSignatureMetadata(
        field_name="Seal",
        reason=reason,
        md_algorithm="sha256",
        subfilter=fields.SigSeedSubFilter.PADES,
    )
    clock = _TimeStamper(timestamp_url, ca_bundle) if timestamp_url else None
    writer = IncrementalPdfFileWriter(BytesIO(pdf))
    # pyHanko starts an event loop, which it cannot in a thread that already runs one.
    with ThreadPoolExecutor(1) as thread:
        signing = thread.submit(signers.sign_pdf, writer, details, signer, timestamper=clock)
        sealed = signing.result().getvalue()
        # A sealed file is kept for good, and pyHanko embeds a timestamp without checking it.
        if clock and thread.submit(check, sealed, []).exception():
            raise DomainError(f"{NO_TIMESTAMP} Its timestamp is not valid for this file.")
    return sealed


def try_key(pkcs12: bytes, passphrase: bytes | None) -> None:
    """Seals a blank page and checks it. Raises whatever stops either."""
    writer = PdfFileWriter()
    writer.insert_page(PageObject(contents=[], media_box=(0, 0, 100, 100)))
    writer.write(blank := BytesIO())
    sealed = apply(blank.getvalue(), pkcs12, passphrase, reason="Trying the key")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(check, sealed, []).result()


class _TimeStamper(timestamps.TimeStamper):
    """pyHanko's client, on a session that honours HTTPS_PROXY and private authorities."""

    def __init__(self, url: str, ca_bundle: str) -> None:
        super().__init__()
        self.url, self.tls = url, ssl.create_default_context()
        if ca_bundle:
            try:
                self.tls.load_verify_locations(ca_bundle)
            except OSError as error:
                message = f"REQUESTS_CA_BUNDLE names {ca_bundle}, which is no readable PEM file."
                raise DomainError(message) from error

    async def async_timestamp(self, message_digest: bytes, md_algorithm: str) -> cms.ContentInfo:
        connector = aiohttp.TCPConnector(ssl=self.tls)
        async with aiohttp.ClientSession(connector=connector, trust_env=True) as session:
            client = timestamps.HTTPTimeStamper(
                self.url, timeout=TIMESTAMP_SECONDS, session=session
            )
            try:
                return await client.async_timestamp(message_digest, md_algorithm)
            # All but the first come from parsing a reply that is no timestamp.
            except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
                raise DomainError(f"{NO_TIMESTAMP} {_cause(error.__cause__ or error)}") from error


def _cause(error: BaseException) -> str:
    """Never the error's own words, which can hold the password in an address."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return (
                "Its HTTPS certificate is not trusted. If a private authority issued it, name "
                "that authority's PEM file in REQUESTS_CA_BUNDLE."
            )
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return "The proxy in HTTPS_PROXY or HTTP_PROXY is down, or refused the connection."
        case TimeoutError():
            return f"It did not answer within {TIMESTAMP_SECONDS} seconds."
        case aiohttp.ClientResponseError(status=status) if status >= 400:
            return f"It answered with HTTP status {status}."
        case aiohttp.ClientConnectionError() | aiohttp.InvalidURL():
            return "It cannot be reached."
    return "It refused the request, or its reply is not a timestamp."


def certificates(source: bytes) -> list[x509.Certificate]:
    """Every certificate of a PEM file, or the one of a DER file."""
    try:
        # Windows editors and shells may add a byte-order mark, or save as UTF-16.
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
    """Raises `BrokenSeal` unless one valid signature covers every byte. It uses no network."""
    try:
        return _check(pdf, trust)
    except (BrokenSeal, MemoryError):
        raise
    # A damaged PDF fails in the parser in many ways, which all mean the same.
    except Exception as error:
        raise BrokenSeal(DAMAGED) from error


def _check(pdf: bytes, trust: Sequence[x509.Certificate]) -> Seal:
    _require_ending(pdf)
    reader = PdfFileReader(BytesIO(pdf))
    if not reader.embedded_signatures:
        raise BrokenSeal("The file has no seal.")
    signature, *others = reader.embedded_signatures
    # pyHanko calls a signature good although later bytes were appended.
    coverage = signature.evaluate_signature_coverage()
    if others or coverage != validation.SignatureCoverageLevel.ENTIRE_FILE:
        raise BrokenSeal(ADDED)
    # As of the sealing, so that a record outlives its own certificate and its authority's.
    context = partial(
        ValidationContext, list(trust), moment=_sealed_at(signature), allow_fetching=False
    )
    status = validation.validate_pdf_signature(
        signature,
        signer_validation_context=context(),
        ts_validation_context=context(),
        key_usage_settings=KeyUsageConstraints(key_usage={"digital_signature", "non_repudiation"}),
        skip_diff=True,
    )
    stamp = status.timestamp_validity
    holds = status.intact and status.valid and (stamp is None or (stamp.intact and stamp.valid))
    if not (holds and _envelope_is_plain(pdf, signature)):
        raise BrokenSeal("The file was changed after it was sealed.")
    mark = fingerprint(signature.signer_cert)
    return Seal(
        sealed_by=name_of(signature.signer_cert),
        fingerprint=mark,
        trusted=status.trusted or mark in map(fingerprint, trust),
        timestamp=stamp.timestamp if stamp else None,
        timestamp_trusted=bool(stamp and stamp.trusted),
        attachments=_attachments(reader),
    )


def _require_ending(pdf: bytes) -> None:
    """pyHanko looks for the end of a PDF backwards, byte by byte: minutes, if much was appended."""
    ends = (int(found[1]) + int(found[2]) for found in SIGNED_RANGE.finditer(pdf))
    if max(ends, default=len(pdf)) < len(pdf):
        raise BrokenSeal(ADDED)
    if not ENDING.search(pdf[-1024:]):
        raise BrokenSeal(DAMAGED)


def _sealed_at(signature: Any) -> datetime | None:
    """By the timestamp if there is one, so that the sealer's own clock cannot overrule it."""
    for attribute in signature.signer_info["unsigned_attrs"] or ():
        if attribute["type"].native == "signature_time_stamp_token":
            token = attribute["values"][0]["content"]
            return token["encap_content_info"]["content"].parsed["gen_time"].native
    return signature.self_reported_timestamp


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


# Released names.
Broken = BrokenSeal
