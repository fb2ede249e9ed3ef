"""The gate results whose grounds have changed since they were judged.

Everything reads through `.all()`, so that a prefetch spares the queries of a list.
"""

from datetime import datetime

from procurement.models import Offer
from procurement.rules.questions import Question
from sheets.words import plural, some

AMENDED = "An amendment came after this judgement."


def causes(offer: Offer) -> dict[int, str]:
    """By stale gate, a sentence that says why."""
    amendments, found = offer.purchase.amendments.all(), {}
    for item in offer.judgements.all():
        since = item.checked_at
        revised = revised_questions(offer, since=since)
        if titles := [f"“{each.title}”" for each in revised if item.gate in each.gates]:
            answers = f"{plural(len(titles), 'answer')} on {some(titles)}"
            found[item.gate] = f"The {answers} changed after this judgement."
        elif any(item.gate in each.gates and each.made_at > since for each in amendments):
            found[item.gate] = AMENDED
    return found


def revised_questions(offer: Offer, *, since: datetime) -> list[Question]:
    """Those whose answers a later revision of the offer has changed."""
    if not offer.current or offer.current.entered_at <= since:
        return []
    # A revision past the current one is still sealed.
    opened = [row for row in offer.revisions.all() if row.number <= offer.current.number]
    changed = {key for row in opened if row.entered_at > since for key in row.changed}
    return [item for item in offer.purchase.bank.questions if item.key in changed]
