from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied

from core.errors import DomainError
from procurement.rules.questions import Answers
from procurement.services import offers as offer_services
from procurement.services import team
from scorecards import access, record
from scorecards.rules.record import faults
from scorecards.selectors import ranking
from scorecards.services import declarations, reconciliation
from tests.procurement import build as early
from tests.scorecards import build

FOURS = [4] * 10


@pytest.fixture
def offer(cast, round, offers):
    """The first offer, on which the scorers differ three times. The second is confirmed."""
    a, b = offers
    build.submit(cast.scorer1, round, {a: [3, 4, 4, 4, 4, 4, 5, 4, 4, 4], b: FOURS})
    build.submit(cast.scorer2, round, {a: [2, 5, 4, 4, 4, 4, 2, 4, 4, 4], b: FOURS})
    build.confirm(b, cast.scorer1, cast.scorer2)
    return a


def standing(offer):
    found = next(item for item in ranking.scored_offers(offer.purchase) if item.offer == offer.pk)
    return found.pending or found.total


def negotiate(cast, offer, **values):
    offer.refresh_from_db()
    answers = Answers(currency="USD", values=offer.answers.values | values)
    offer_services.enter_answers(
        actor=cast.lead,
        offer=offer,
        answers=answers,
        replaces=offer.current.number,
        reason="A call",
    )


def test_every_difference_needs_an_agreed_mark_and_a_flagged_one_a_reason(cast, offer):
    lines = access.result(cast.viewer, offer.pk).by_gap
    assert [line.criterion.key for line in lines[:3]] == ["throughput", "data_quality", "modality"]
    assert standing(offer) == "3 differences to reconcile"
    with pytest.raises(DomainError, match="first for: Data quality SLAs, Modality coverage, Thr"):
        build.confirm(offer, cast.scorer1)
    with pytest.raises(DomainError) as refusal:
        build.agree(cast.scorer1, offer, throughput=4, data_quality=3, modality=3, price=5)
    assert refusal.value.fields == {
        "throughput.reason": "Give the reason for the mark on Throughput evidence.",
        "data_quality.reason": "Give the reason for the mark on Data quality SLAs.",
        # Neither scorer gave that mark, nor one on either side of it.
        "modality.reason": "Give the reason for the mark on Modality coverage.",
        "price.mark": "The marks on Price and its transparency are equal, and carry over.",
    }
    with pytest.raises(PermissionDenied):
        build.agree(cast.lead, offer, modality=5)

    why = {"reason": "They hid a bad batch", "comment": "Commit to a yield"}
    build.agree(
        cast.scorer1,
        offer,
        throughput={"mark": 4, "reason": "Logs"},
        data_quality={"mark": 3, **why},
        modality=5,
    )
    build.confirm(offer, cast.scorer1)
    assert standing(offer) == "To be confirmed by Second scorer"
    build.confirm(offer, cast.scorer2)
    assert standing(offer) == Decimal("79.4")
    assert ranking.scored_offers(offer.purchase)[1].comments == [
        ("Data quality SLAs", "Commit to a yield")
    ]

    assert not build.agree(cast.scorer2, offer, modality=5)
    assert standing(offer) == Decimal("79.4")
    for mark in (4, 5):
        build.agree(cast.scorer2, offer, modality=mark)
        assert standing(offer) == "To be confirmed by First scorer and Second scorer"


def test_somebody_who_did_not_score_settles_a_deadlock(cast, offer, web):
    build.agree(cast.scorer1, offer, modality=5, throughput={"mark": 5, "reason": "I insist"})
    with pytest.raises(DomainError, match="no part in scoring"):
        reconciliation.refer(actor=cast.scorer1, offer=offer, referee=cast.scorer2, reason="Stuck")
    page = f"/offers/{offer.pk}/marks/"
    web(cast.scorer2).post(f"{page}deadlock/", {"referee": cast.approver.pk, "reason": "Yield"})
    assert standing(offer) == "In deadlock, with Approver"
    with pytest.raises(PermissionDenied, match="is with Approver"):
        build.agree(cast.scorer1, offer, modality=4)

    client = web(cast.approver)
    with pytest.raises(PermissionDenied, match="Declare any conflict"):
        build.agree(cast.approver, offer, modality=4)
    declare = f"{offer.purchase.get_absolute_url()}scoring/declare/"
    assert declare in client.get(page).text
    client.post(declare, build.as_shown(client.get(declare).context["form"]) | {"none": "on"})
    with pytest.raises(DomainError, match="Give the reason for the mark on Modality"):
        build.agree(cast.approver, offer, modality=4)

    ruling = {"data_quality.mark": 2, "data_quality.reason": "No commitment", "confirm": ""}
    client.post(page, {"fingerprint": client.get(page).context["result"].fingerprint, **ruling})
    section = record.section(offer.purchase)
    out = section.offers[1]
    assert (out.rank, out.confirmed_by, out.lines[0].ruled_by) == (None, ["Approver"], "Approver")
    assert out.disqualified == ["Data quality SLAs is marked 2, under the knock-out of 3"]
    assert section.events == [
        "Second scorer asked Approver to settle a deadlock over Arcline Robotics. The reason: Yield"
    ]

    # A later revision goes back to the scorers, who cannot undo the ruling.
    negotiate(cast, offer, capture_rate="30")
    build.agree(cast.scorer1, offer, price=4)
    with pytest.raises(DomainError, match="was settled by Approver"):
        build.agree(cast.scorer1, offer, data_quality=3)


def test_no_offer_waits_for_somebody_who_has_an_interest_or_has_left(cast, offer):
    purchase, interest = offer.purchase, {offer.pk: "I advise them"}
    with pytest.raises(PermissionDenied, match="scorer role"):
        declarations.declare(actor=cast.viewer, purchase=purchase, conflicts=interest)
    reconciliation.refer(actor=cast.scorer1, offer=offer, referee=cast.viewer, reason="Stuck")
    build.declare(cast.viewer, purchase)
    build.agree(cast.viewer, offer, modality={"mark": 5, "reason": "They have every stream"})
    declarations.declare(actor=cast.viewer, purchase=purchase, conflicts=interest)
    assert standing(offer) == "3 differences to reconcile"

    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.scorer2, roles=["viewer"])
    assert build.steps(purchase)[-1] == ("Name a deputy for Second scorer in round 1", ["Lead"])
    reconciliation.refer(actor=cast.scorer1, offer=offer, referee=cast.approver, reason="Stuck")
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.approver, roles=[])
    assert build.steps(purchase)[-1] == (
        "Ask somebody in place of Approver to settle Arcline Robotics",
        ["First scorer"],
    )


def test_a_negotiated_price_reopens_price_alone(cast, offer, offers):
    b, purchase = offers[1], offer.purchase
    negotiate(cast, b, capture_rate="31")
    assert standing(b) == "Reopened by a change: Price and its transparency"
    assert len(record.blockers(purchase)) == 2
    build.agree(cast.scorer1, b, price={"comment": "Words alone settle nothing"})
    with pytest.raises(DomainError, match=r"first for: Price and its transparency\.$"):
        build.confirm(b, cast.scorer1)
    build.agree(cast.scorer1, b, price={"mark": 5, "reason": "Down from 40"})
    build.confirm(b, cast.scorer1, cast.scorer2)
    assert standing(b) == Decimal("82.2")

    # The other way to redo it is a blind round, on that criterion only.
    negotiate(cast, b, capture_rate="60")
    second = build.start_round(cast, purchase, [b])
    with pytest.raises(DomainError, match="“format” is not a criterion to mark"):
        build.mark(cast.scorer1, second, {b: {"format": 5}})
    for person in (cast.scorer1, cast.scorer2):
        assert standing(b) == "Being scored blind"
        build.submit(person, second, {b: {"price": 1}})
    build.confirm(b, cast.scorer1, cast.scorer2)
    assert standing(b) == Decimal("73.4")
    assert faults(record.section(purchase)) == []


def test_an_amendment_reopens_only_the_marks_that_rested_on_it(cast, offer, offers):
    b, purchase = offers[1], offer.purchase
    rubric = build.changed(
        build.changed(build.RUBRIC, "format", weight=Decimal(3)), "operators", weight=Decimal(10)
    )
    with pytest.raises(DomainError, match="Give the reason"):
        build.lock(cast, purchase, rubric)
    with pytest.raises(DomainError, match="more than wording: Format and delivery weighs 3, not 8"):
        build.lock(cast, purchase, rubric, reason="A slip", wording_only=True)
    build.lock(cast, purchase, rubric, reason="Operators matter more")
    rubric = build.changed(rubric, "format", name="Formats")
    build.lock(cast, purchase, rubric, reason="A slip", wording_only=True)
    assert (standing(b), purchase.amendments.count()) == (80, 1)

    build.lock(cast, purchase, build.changed(rubric, "format", knock_out=5), reason="No converters")
    early.amended(cast, purchase, "sync_error", "5")
    assert standing(b) == "Reopened by a change: Calibration and sync, Formats"
    build.agree(cast.scorer2, b, calibration=4, format=4)
    build.confirm(b, cast.scorer1, cast.scorer2)
    assert ranking.scored_offers(purchase)[0].knock_outs == [
        "Formats is marked 4, under the knock-out of 5"
    ]

    added = build.weighted(0).criteria
    build.lock(
        cast,
        purchase,
        rubric.model_copy(update={"criteria": rubric.criteria + added}),
        reason="New",
    )
    assert standing(b) == "Needs a new blind round"
    result = access.result(cast.lead, b.pk)
    assert [c.key for c in result.markable] == ["format", "own_1"]
    assert result.history == []  # The other marks still count.
