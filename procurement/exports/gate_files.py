"""A gate review as a YAML file. The caller has the right to read the offer."""

from dataclasses import dataclass
from io import BytesIO

from django.http import FileResponse
from django.utils.text import slugify

from core.errors import DomainError
from core.http.requests import attachment
from procurement.models import Offer
from procurement.rules import gates as rules
from procurement.rules.gate_file import CitedFile, GateFile, ReviewedGate
from procurement.selectors import gate_reviews


@dataclass(frozen=True)
class Change:
    line: gate_reviews.GateLine
    result: rules.Result
    note: str
    is_condition: bool


def document(offer: Offer) -> GateFile:
    review = gate_reviews.gate_review(offer)
    gates = [
        ReviewedGate(
            number=line.gate.number,
            title=line.gate.title,
            level=line.level,
            result=rules.Result(line.judgement.result) if line.judgement else "not_judged",
            note=line.judgement.note if line.judgement else "",
            is_condition=bool(line.judgement and line.judgement.is_condition),
            evidence=[CitedFile(name=str(item), sha256=item.file.sha256) for item in line.evidence],
        )
        for line in review.lines
    ]
    return GateFile(vendor=str(offer), outcome=review.verdict.outcome, gates=gates)


def download(offer: Offer) -> FileResponse:
    name = slugify(f"gates {str(offer)[:60]}", allow_unicode=True)
    return attachment(BytesIO(document(offer).to_yaml().encode()), f"{name}.yaml")


def changes(offer: Offer, review: GateFile) -> list[Change]:
    """What an import would judge anew, or a refusal that lists every fault of the file."""
    if review.vendor and review.vendor.casefold() != str(offer).casefold():
        raise DomainError.at(
            "file",
            f"This is a review of {review.vendor}, not of {offer}. "
            "If it does apply here, change the vendor in the file.",
        )
    lines, found, faults = gate_reviews.gate_review(offer).lines, [], []
    for gate in sorted(review.gates, key=lambda gate: gate.number):
        if not isinstance(gate.result, rules.Result):
            if gate.note:
                faults.append(f"Gate {gate.number}: A note needs a result.")
            continue
        try:
            rules.check(gate.number, gate.result, gate.note, is_condition=gate.is_condition)
        except DomainError as error:
            faults.append(f"Gate {gate.number}: {error.message}")
        line, new = lines[gate.number - 1], (gate.result, gate.note, gate.is_condition)
        old = line.judgement
        if not old or (old.result, old.note, old.is_condition) != new:
            found.append(Change(line, *new))
    if faults:
        raise DomainError.at("file", " ".join(faults))
    return found


def absent_evidence(offer: Offer, review: GateFile) -> list[CitedFile]:
    """Files that the review cites and the offer does not hold."""
    held = {item.file.sha256 for item in offer.evidence.select_related("file")}
    return [file for gate in review.gates for file in gate.evidence if file.sha256 not in held]
