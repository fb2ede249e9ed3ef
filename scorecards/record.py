"""What scoring hands to the decision and its record."""

from core import canonical
from core.models import Entry
from procurement.models import Purchase, Stage
from scorecards.rules import record as rules
from scorecards.selectors import ranking, results

PREFETCH = results.PREFETCH
#: What departs from two people scoring every offer and agreeing.
PRINTED = (
    "scoring.conflict_declared",
    "scoring.change_confirmed",
    "scoring.deadlock_referred",
)


def section(purchase: Purchase, *, is_loaded: bool = False) -> rules.ScoringSection:
    """`is_loaded` says that the purchase has just been read, with `PREFETCH`."""
    purchase = purchase if is_loaded else results.loaded(purchase)
    rubric = results.rubric_of(purchase)
    if rubric is None:
        return rules.ScoringSection()
    found = results.of_purchase(purchase)
    offers = ranking.ranked(found)
    entries = Entry.objects.filter(chain=purchase.chain_id, action__in=PRINTED)
    return rules.ScoringSection(
        rubric=rubric,
        rubric_hash=canonical.digest(rubric),
        offers=offers,
        flip=rules.flip_of(rubric, offers),
        agreement=rules.agreement_of(offers),
        scorecards=[
            rules.OpenedScorecard(
                round=card.round.number,
                offer=result.offer.pk,
                vendor=str(result.offer),
                scorer=str(card.scorer),
                recused=card.recused,
                marks=card.opened_marks,
                salt=card.submission.salt,
                commitment=card.submission.commitment,
            )
            for result in found
            for card in result.cards
            if card.opened_marks
        ],
        events=[
            f"{entry.actor_name} {entry.summary}. The reason: {entry.content['data']['reason']}"
            for entry in entries
        ],
    )


def blockers(purchase: Purchase, *, is_loaded: bool = False) -> list[str]:
    if not purchase.has_stage(Stage.SCORING):
        return []
    return [
        f"The marks of {result.offer} are not final. {result.pending}."
        for result in results.of_purchase(purchase if is_loaded else results.loaded(purchase))
        if result.is_due
    ]
