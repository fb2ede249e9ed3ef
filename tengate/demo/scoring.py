"""The demo's blind marks, and their reconciliation."""

from procurement.models import Offer, Purchase
from scorecards import access
from scorecards.models import Round
from scorecards.rules.marks import Mark, Settlement
from scorecards.services import declarations, marks, reconciliation, rounds
from tengate.demo import vendors
from tengate.demo.cast import Cast

#: Where a scorer departs from the mark that is agreed in the end, or has something to say.
OWN_MARKS = {
    ("scorer1", "Arcline Robotics", "calibration"): (5, "Offsets are measured on every rig."),
    ("scorer2", "Arcline Robotics", "throughput"): (4, "75 hours a week is above what we need."),
    ("scorer1", "Borealis Capture", "licensing"): (2, "The partners' agreements are withheld."),
    ("scorer2", "Borealis Capture", "licensing"): (4, "Consent is recorded for each episode."),
    ("scorer2", "Corvid Data", "data_quality"): (4, "They commit to a yield of 90%."),
}
SETTLEMENTS = {
    "Arcline Robotics": {
        "throughput": Settlement(
            mark=3,
            reason="The rate is claimed, and no delivery log backs it.",
            comment="A delivery log from a past programme would have raised this mark.",
        )
    },
    "Borealis Capture": {
        "licensing": Settlement(
            mark=2,
            reason="Without the partners' agreements we cannot trace the right to sell.",
            comment="We need to see how the rights pass from each recorder to you.",
        )
    },
    "Corvid Data": {
        "data_quality": Settlement(
            mark=3,
            reason="They commit to 90%, yet measured 14% rejection.",
            comment="Your committed yield is above the one that you have measured.",
        )
    },
}


def start(cast: Cast, purchase: Purchase, offers: list[Offer]) -> Round:
    for person in cast.scorers:
        none = {offer.pk: "" for offer in access.undeclared(person, purchase)}
        declarations.declare(actor=person, purchase=purchase, conflicts=none)
    return rounds.start(actor=cast.lead, purchase=purchase, offers=offers, scorers=cast.scorers)


def mark(cast: Cast, role: str, round: Round, offers: list[Offer]) -> None:
    keys = list(access.rubric(round.purchase).weights)
    cells: dict[int, dict[str, Mark]] = {offer.pk: {} for offer in offers}
    for offer in offers:
        for key, agreed in zip(keys, vendors.named(str(offer)).marks, strict=True):
            given, note = OWN_MARKS.get((role, str(offer), key), (agreed, ""))
            cells[offer.pk][key] = Mark(mark=given, note=note)
    marks.save(actor=cast[role], round=round, marks=cells)


def leave_half_done(cast: Cast, purchase: Purchase, offers: list[Offer]) -> None:
    """The first scorer has submitted, with a note that nobody else may see yet."""
    round = start(cast, purchase, offers)
    mark(cast, "scorer1", round, offers)
    doubt = {offers[-1].pk: {"calibration": Mark(mark=2, note="calibration log looks copied")}}
    marks.save(actor=cast["scorer1"], round=round, marks=doubt)
    marks.submit(actor=cast["scorer1"], round=round)
    mark(cast, "scorer2", round, offers[:1])


def complete(cast: Cast, purchase: Purchase, offers: list[Offer]) -> None:
    round = start(cast, purchase, offers)
    for role in ("scorer1", "scorer2"):
        mark(cast, role, round, offers)
        marks.submit(actor=cast[role], round=round)
    first = cast["scorer1"]
    for offer in offers:
        seen = access.result(first, offer.pk).fingerprint
        reconciliation.agree(
            actor=first, offer=offer, marks=SETTLEMENTS.get(str(offer), {}), fingerprint=seen
        )
        seen = access.result(first, offer.pk).fingerprint
        for person in cast.scorers:
            reconciliation.confirm(actor=person, offer=offer, fingerprint=seen)
