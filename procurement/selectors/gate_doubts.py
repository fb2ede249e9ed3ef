"""What speaks against a plain pass, so that passing many gates at once does not hide it."""

from procurement.models import Offer
from procurement.rules.gates import ROBOT_STREAMS, Result
from procurement.selectors import answers, gate_reviews

PREFETCH = ("evidence_requests", "earlier_judgements")


def doubts(offer: Offer) -> dict[int, str]:
    """By gate, the weightiest reason to look at it by itself."""
    given = answers.offer_answers(offer)
    assert offer.purchase.spec
    found = {}
    if not offer.purchase.spec.document.needs_actions:
        found[ROBOT_STREAMS] = "May be “not claimed”"
    for gate in {gate for each in given for gate in each.question.gates}:
        if not any(_is_stated(each) for each in given if gate in each.question.gates):
            found[gate] = "Nothing stated"
    assert offer.answers
    for each in given:
        flagged = any(
            option in part.flags
            for part in each.question.parts
            for option in _chosen(offer.answers.values.get(part.key))
        )
        missed = [line.label for line in each.lines if line.meets is False]
        if missed:
            found |= dict.fromkeys(each.question.gates, f"Misses the spec: {missed[0]}")
        elif flagged:
            found |= dict.fromkeys(each.question.gates, "An answer suggests a red flag")
        elif each.withheld or each.stale:
            words = "Will not state" if each.withheld else "An answer needs reconfirming"
            found |= dict.fromkeys(each.question.gates, f"{words}: {each.question.title}")
    for gate, table in gate_reviews.measured(offer).items():
        if table.contradictions:
            found[gate] = "The data contradicts a claim"
    for request in offer.evidence_requests.all():
        if not request.answered_at:
            found.setdefault(request.gate, "Evidence was requested")
    for earlier in offer.earlier_judgements.all():
        if earlier.result != Result.PASS:
            found.setdefault(earlier.gate, f"{Result(earlier.result).label} in another purchase")
    return found


def _is_stated(answer: answers.Answer) -> bool:
    return any(line.value for line in answer.lines)


def _chosen(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]
