"""The draft that an offer's deciders share while they reconcile its marks."""

from typing import NamedTuple

from core import canonical
from core.revisions import revision_of
from scorecards.models import AgreementDraft
from scorecards.selectors.results import Result


class Draft(NamedTuple):
    #: By `<criterion>.<mark, reason or comment>`.
    typed: dict[str, str]
    #: Follows both the draft and what is recorded under it.
    revision: int


def draft_of(result: Result) -> Draft:
    row = AgreementDraft.objects.filter(offer=result.offer, basis=basis(result)).first()
    typed = unrecorded(result, row.typed if row else {})
    return Draft(typed, revision_of(result.fingerprint, typed))


def basis(result: Result) -> str:
    cards = [line.basis for line in result.lines]
    return canonical.digest([cards, result.referral.pk if result.referral else None])


def unrecorded(result: Result, typed: dict[str, str]) -> dict[str, str]:
    recorded: dict[str, str] = {}
    for line in result.lines:
        key, mark = line.criterion.key, "" if line.agreed is None else str(line.agreed)
        recorded |= {f"{key}.mark": mark, f"{key}.reason": line.reason}
        recorded |= {f"{key}.comment": line.comment}
    return {name: text for name, text in typed.items() if text != recorded.get(name, text)}
