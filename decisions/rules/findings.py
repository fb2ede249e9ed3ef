"""What checking a sealed PDF found, in the same words for the command and the page."""

from datetime import UTC, datetime
from typing import NamedTuple

from core.documents import Document

LIMITS = (
    "The seal proves that a file has not changed since the holder of the key sealed it. It does "
    "not prove that the evidence is true or the decision right. Tengate records the approvals: "
    "they are not personal digital signatures."
)
OFFLINE = (
    "Not checked. A file cannot show whether a later record supersedes it, or an erratum "
    "corrects it. The Verify page of the installation that sealed it can."
)


class FindingLine(NamedTuple):
    name: str
    #: None: not checked.
    holds: bool | None
    sentences: list[str]


class Findings(Document):
    intact: bool
    trusted: bool
    recomputed: bool
    #: Why it is not intact, or else why it does not recompute.
    faults: list[str] = []
    sealed_by: str = ""
    #: The SHA-256 of the sealing certificate.
    fingerprint: str = ""
    timestamp: datetime | None = None
    timestamp_trusted: bool = False

    @property
    def is_good(self) -> bool:
        return self.intact and self.trusted and self.recomputed

    @property
    def lines(self) -> list[FindingLine]:
        if not self.intact:
            skipped = ["Not checked, because the file is not intact."]
            return [
                FindingLine("Intact", False, self.faults),
                FindingLine("Trusted", None, skipped),
                FindingLine("Recomputed", None, skipped),
            ]
        known = "which is" if self.trusted else "which is not"
        sealer = [
            f"Sealed with the key of “{self.sealed_by}”, {known} among those trusted.",
            f"Its certificate has the SHA-256 {self.fingerprint}.",
        ]
        if self.timestamp:
            authority = "a trusted" if self.timestamp_trusted else "an unknown"
            moment = f"{self.timestamp.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
            sealer.append(f"Timestamped at {moment} by {authority} authority.")
        follows = ["The audit chain holds, and the stated results follow from the inputs."]
        return [
            FindingLine("Intact", True, ["No byte has changed since it was sealed."]),
            FindingLine("Trusted", self.trusted, sealer),
            FindingLine("Recomputed", self.recomputed, self.faults or follows),
        ]


# Released names.
Line = FindingLine
