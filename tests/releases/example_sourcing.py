"""The kept workspace's unfinished work before an award, and its less usual rows."""

from decimal import Decimal

from django.core.files.base import ContentFile

from core.services import people, sheet_files
from decisions.services import proposals, repeat_purchases
from messaging.models import Subject
from messaging.services import comments
from pilots.rules import tables
from pilots.rules.evidence import Count
from pilots.rules.review_plan import ReviewAnswer
from pilots.selectors import review_queue
from pilots.services import (
    batches,
    returns,
    review_calibration,
    review_setup,
    review_verdicts,
    stages,
)
from procurement.rules.proposals.price_sheet import PriceMapping
from procurement.rules.questions import Answers
from procurement.rules.rate_card import CostAdjustment
from procurement.selectors import defaults
from procurement.services import (
    answer_requests,
    banks,
    clarifications,
    costs,
    drafts,
    evidence_requests,
    gates,
    licences,
    offers,
    spec_notes,
    specs,
    submissions,
)
from procurement.services import proposals as proposal_files
from scorecards.services import changes, reconciliation, rubrics
from tests.pilots import build as pilots
from tests.pilots import check_build
from tests.pilots import review_build as reviews
from tests.procurement import build as procurement
from tests.procurement import vendors
from tests.scorecards import build as scoring

BANK = "Our questions"
BID = {"capture_rate": "37.5"}
PRICES = b"Item,Price (USD)\nCapture per raw hour,41\nQA per raw hour,5\n"
MARKS = [4] * len(scoring.KEYS)


def fill(cast, *, drafting, bidding, piloting, evidenced):
    """The arguments are offers. Returns what `after_upgrade_sourcing` needs."""
    _sealed_bid(cast, drafting, bidding)
    _disputed_review(cast, piloting)
    banks.create(actor=cast.lead, bank=defaults.bank().model_copy(update={"title": BANK}))
    rubrics.save_to_library(actor=cast.lead, name="Ours", rubric=scoring.RUBRIC)
    invited = people.invite(actor=cast.admin, name="Newcomer", email="new@example.com")
    check = check_build.checked(cast.lead, episodes=1, cameras=())
    return _scoring(cast) | {
        "bid": bidding.pk,
        "repeated": _repeated(cast, evidenced).pk,
        "invitation": invited.link.token,
        "check": check.pk,
    }


def _sealed_bid(cast, drafting, bidding):
    drafts.save_as_vendor(offer=drafting, typed={"answer-capture_rate": ["39"]}, revision=0)
    asked = clarifications.ask(offer=drafting, question="Which gripper?")
    clarifications.answer(
        actor=cast.lead, clarification=asked, wording="Which gripper?", answer="Two fingers."
    )
    vendor = vendors.portal(cast, bidding)
    submissions.attach(offer=bidding, upload=ContentFile(b"Sealed", name="log.txt"), gate=2)
    vendors.submit(vendor, **BID)


def _repeated(cast, earlier):
    """The same vendor's offer in a new purchase, with gate results to reconfirm."""
    purchase = repeat_purchases.start(
        actor=cast.lead, earlier=earlier.purchase, title="Again", vendors=[earlier.pk]
    )
    specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    scoring.lock(cast, purchase)
    offer, answers = purchase.offers.get(), Answers(currency="USD", values=procurement.ANSWERS)
    offers.enter_answers(actor=cast.lead, offer=offer, answers=answers)
    return offer


def _scoring(cast):
    """One offer with a deadlock, one in a blind round, and one that owes answers."""
    lead, purchase = cast.lead, scoring.locked(cast, title="Scoring", tops_up_open_data=True)
    version = procurement.amended(cast, purchase)
    spec_notes.tie_release(actor=lead, version=version, name="Policy 2")
    spec_notes.comment(actor=lead, purchase=purchase, text="Is 5 ms needed?")
    licences.add(actor=lead, purchase=purchase, name="Open grasps")
    gates.assign(actor=lead, purchase=purchase, gate=1, person=cast.reviewer)
    proposals.save_draft(actor=lead, purchase=purchase, typed={"reason": "So far"}, revision=0)
    first, second, third = scoring.EXAMPLE
    disputed, blind = (procurement.cleared_offer(cast, purchase, n) for n in (first, second))

    round = scoring.start_round(cast, purchase, [disputed])
    scoring.submit(cast.scorer1, round, {disputed: MARKS})
    scoring.submit(cast.scorer2, round, {disputed: [2, *MARKS[1:]]})
    typed = {f"{scoring.KEYS[0]}.reason": "We differ on"}
    reconciliation.save_draft(actor=cast.scorer1, offer=disputed, typed=typed, revision=None)
    reconciliation.refer(actor=cast.scorer1, offer=disputed, referee=cast.viewer, reason="Stuck")

    round = scoring.start_round(cast, purchase, [blind])
    scoring.submit(cast.scorer1, round, {blind: MARKS})
    changes.ask(actor=lead, round=round, offers=[blind], reason="It is late")

    owing = procurement.offer(cast, purchase, third, capture_rate="41", residency="")
    file = proposal_files.attach(actor=lead, offer=owing, file=ContentFile(PRICES, "prices.csv"))
    mapping = PriceMapping(columns=["item", "price"])
    proposal_files.map_prices(actor=lead, proposal=file, mapping=mapping)
    adjustment = CostAdjustment(assumed_yield=Decimal("0.8"))
    costs.adjust(actor=lead, offer=owing, adjustment=adjustment, reason="As last year")
    answer_requests.request(actor=lead, offer=owing)
    evidence_requests.request(actor=lead, offer=owing, gates=[2], message="The log, please.")
    comments.add(actor=cast.viewer, subject=Subject(owing), text=f"@{lead} Where is it stored?")
    return {"round": round.pk, "blind": blind.pk, "owing": owing.pk}


def _disputed_review(cast, offer):
    """A pilot with every option of the review in use, and a batch that was returned."""
    review = {"passes": 2, "gold_share": "0.1"}
    options = {"review": review, "label_share": 0, "pipeline_gates": True, "yield_tree": True}
    pilot = reviews.delivered(cast, episodes=6, offer=offer, **options)
    by_lead = {"actor": cast.lead, "delivery": pilot}
    file = reviews.sheet("episode_id,duration_s,usable,consent", ["late,60,yes,no"])
    episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batch = batches.add_sheet(**by_lead, episodes=episodes, file=file)
    pilots.settled(pilot)
    returns.return_batch(actor=cast.lead, batch=batch, reason="No consent")
    stages.count(**by_lead, counts={"interaction": Count(hits=6, total=8)})
    reviews.pre_labelled(cast, pilots.settled(pilot), ["ep_1,grasp,90%,ordinary"])
    reviews.drawn(cast, reviews.with_gold(cast, pilot, ["ep_0,yes,"]))
    reviews.work(cast.reviewer, pilot)
    reviews.work(reviews.second_reviewer(pilot), pilot, lambda episode: {"usable": False})
    item = review_queue.disputes(cast.lead, pilot)[0]
    ruling = {"answer": ReviewAnswer(usable=True), "reason": "It is fine", "rule": "Allow glare."}
    review_verdicts.adjudicate(**by_lead, key=item.key, **ruling)
    review_calibration.call(**by_lead, episodes=1)
    review_setup.abstain(**by_lead)
