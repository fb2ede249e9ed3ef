"""A purchase with something of everything, for the kept sample and the benchmark."""

from decimal import Decimal

from django.core.files.base import ContentFile

from procurement.rules.gates import Result
from procurement.rules.rate_card import CostPlan
from procurement.services import costs, flags, gates
from tests.decisions import build
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.scorecards import build as scoring

VENDORS = [
    *scoring.EXAMPLE,
    "Dunlin Teleoperation",
    "Eastgate Motion",
    "Fathom Field Robotics",
    "Gantry Works",
    "Halyard Labs",
]
ANSWERS = [
    {"capture_rate": "42", "language_rate": "9", "storage_share": "4"},
    {"capture_rate": "33", "committed_yield": "91", "language_rate": "8", "residency": "Norway"},
    {"capture_rate": "36", "committed_yield": "90", "language_rate": "11", "sync_error": "9"},
    {"capture_rate": "29", "committed_yield": "70", "sync_error": "25", "setup_fee": "4000"},
]
REASON = (
    "Arcline ranked first among the offers that qualified, and its pilot bore out its claims: "
    "90% of the hours were usable, and the trained policy gained 20 points. Corvid quoted less, "
    "but only 70% of its pilot was usable against a claim of 90%. Borealis scored highest, and "
    "could not show that it holds the rights to what it records."
)


def evidence(cast, vendors=VENDORS[:4], *, note=lambda text: text, title="Tote picking, phase 2"):
    """The purchase and its offers, ready for a proposal. `note` may rewrite each remark."""
    purchase = scoring.locked(cast, title=title)
    costs.save_plan(actor=cast.lead, purchase=purchase, plan=CostPlan(triage=Decimal(25)))
    offers = [
        procurement.offer(cast, purchase, name, **ANSWERS[index % len(ANSWERS)])
        for index, name in enumerate(vendors)
    ]
    _judge_gates(cast, offers, note)
    _score(cast, purchase, [offer for offer in offers if offer != offers[3]], note)
    scoring.shortlist(cast, purchase, [offers[0], offers[2]])
    pilots.passed(cast, offers[0])
    pilots.failed(cast, offers[2])
    return purchase, offers


def signed(cast, *vendors, note=lambda text: text, **options):
    """A decision for the first vendor that waits only for the job that seals it."""
    purchase, offers = evidence(cast, *vendors, note=note, **options)
    decision = build.proposed(cast, purchase, offers[:1], reason=note(REASON))
    build.sign(cast.approver, decision, comment=note("Within the budget for this quarter."))
    return decision


def _judge_gates(cast, offers, note):
    results = {
        (0, 5): (Result.PASS_WITH_NOTE, "A fifth of the hours must show recovery from a mistake."),
        (0, 10): (Result.PARTIAL, "The datasheet lists no known faults yet."),
        (3, 7): (Result.OUTSTANDING, "No item-level records have been sent."),
        (3, 8): (Result.FAIL, "The consent forms do not cover model training."),
    }
    for (index, gate), (result, text) in results.items():
        gates.judge(
            actor=cast.lead,
            offer=offers[index],
            gate=gate,
            result=result,
            note=note(text),
            is_condition=result == Result.PASS_WITH_NOTE,
        )
    for index, offer in enumerate(offers):
        rest = [gate for gate in range(1, 11) if (index, gate) not in results]
        gates.pass_several(actor=cast.lead, offer=offer, gates=rest)
        file = ContentFile(f"Calibration log of {offer}".encode(), "calibration-log.txt")
        gates.add_evidence(actor=cast.lead, offer=offer, gate=2, upload=file)
    reason = note("They offered only a sample of their own choosing.")
    flags.decide(
        actor=cast.lead, offer=offers[2], flag="no_buyer_sample", confirmed=True, reason=reason
    )


def _score(cast, purchase, offers, note):
    rows = [*scoring.EXAMPLE.values(), *([3, 4, 3, 3, 4, 3, n, 4, 3, 3] for n in range(2, 6))]
    first = {
        offer: dict(zip(scoring.KEYS, row, strict=True))
        for offer, row in zip(offers, rows, strict=False)
    }
    second = {offer: dict(marks) for offer, marks in first.items()}
    licensing, throughput = scoring.KEYS[4], scoring.KEYS[6]
    second[offers[0]][throughput], second[offers[1]][licensing] = 5, 4
    round = scoring.start_round(cast, purchase, offers)
    for person, given in ((cast.scorer1, first), (cast.scorer2, second)):
        scoring.mark(person, round, given, note="")
    doubt = note("The licence chain stops at a subcontractor.")
    scoring.mark(cast.scorer1, round, {offers[1]: {licensing: 2}}, note=doubt)
    for person in (cast.scorer1, cast.scorer2):
        scoring.submit(person, round, {})
    settled = {
        offers[0]: (throughput, 3, "The weekly figure is a plan, not a measured rate."),
        offers[1]: (licensing, 2, "Counsel could not trace the rights past the subcontractor."),
    }
    for offer, (key, mark, reason) in settled.items():
        comment = "Please send records that bear this out."
        scoring.agree(
            cast.scorer1, offer, **{key: {"mark": mark, "reason": note(reason), "comment": comment}}
        )
    for offer in offers:
        scoring.confirm(offer, cast.scorer1, cast.scorer2)
