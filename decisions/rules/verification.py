"""The three questions about a sealed PDF, each answered apart."""

from collections.abc import Sequence

from asn1crypto import x509

from decisions.rules import recompute, seal
from decisions.rules.findings import Findings


def verify(pdf: bytes, trust: Sequence[x509.Certificate]) -> Findings:
    try:
        found = seal.check(pdf, trust)
    except seal.BrokenSeal as error:
        return Findings(intact=False, trusted=False, recomputed=False, faults=[str(error)])
    faults = recompute.faults(found.attachments)
    return Findings(
        intact=True,
        trusted=found.trusted,
        recomputed=not faults,
        faults=faults,
        sealed_by=found.sealed_by,
        fingerprint=found.fingerprint,
        timestamp=found.timestamp,
        timestamp_trusted=found.timestamp_trusted,
    )
