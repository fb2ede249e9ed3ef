import pytest
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, transaction
from django.urls import reverse

from core.errors import DomainError
from core.models import Entry
from procurement.rules.gates import Result
from procurement.services import gates, team
from scorecards import access, record
from scorecards.models import Round, Submission
from scorecards.rules.record import faults
from scorecards.selectors import ranking
from scorecards.services import changes, declarations, marks, rounds
from tests.procurement import build as early
from tests.scorecards import build

FOURS, THREES = [4] * 10, [3] * 10


def is_open(round):
    return not Round.objects.get(pk=round.pk).is_blind


def change(cast, round, offers, **who):
    asked = changes.ask(actor=cast.lead, round=round, offers=offers, reason="Away", **who)
    changes.decide(actor=cast.approver, change=asked, confirm=True)


def recuse(person, offer):
    declarations.declare(
        actor=person, purchase=offer.purchase, conflicts={offer.pk: "I hold shares"}
    )


def given(cast, offer):
    return [
        (str(x.card.scorer), x.mark) for x in access.result(cast.lead, offer.pk).by_gap[0].given
    ]


def test_a_blank_blocks_submission_and_submitted_marks_never_change(cast, round, offers):
    a, b = offers
    build.mark(cast.scorer1, round, {a: FOURS, b: [4] * 9 + [None]})
    with pytest.raises(DomainError, match="Corvid Data, Operators and rigs: Needs a mark"):
        marks.submit(actor=cast.scorer1, round=round)
    build.submit(cast.scorer1, round, {b: {"operators": 0}}, note="")

    assert not is_open(round)
    assert build.steps(round.purchase) == [("Score the offers", ["Second scorer"])]
    with pytest.raises(DomainError, match="submitted marks never change"):
        build.mark(cast.scorer1, round, {a: THREES})
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        Submission.objects.update(content={})


def test_a_scorer_declares_before_marking_and_again_for_a_new_vendor(cast, round, web):
    purchase, client = round.purchase, web(cast.scorer1)
    late = early.offer(cast, purchase, "Tessera Data")
    second = rounds.start(
        actor=cast.lead, purchase=purchase, offers=[late], scorers=[cast.scorer1, cast.scorer2]
    )
    page, declare = (
        f"/scoring-rounds/{second.pk}/offers/{late.pk}/",
        f"/purchases/{purchase.pk}/scoring/declare/",
    )
    assert client.get(page).status_code == client.get(late.get_absolute_url()).status_code == 403
    for route in ("ranking", "ranking_what_if"):
        assert client.get(reverse(route, args=[purchase.pk])).status_code == 403

    unseen = early.offer(cast, purchase, "Umber Labs")
    assert "Tick this" in client.post(declare, {"seen": late.pk}).text
    client.post(declare, {"seen": late.pk, "none": "on"})
    assert client.get(page).status_code == 200
    assert list(access.undeclared(cast.scorer1, purchase)) == [unseen]


def test_a_round_needs_two_free_scorers_and_offers_that_lack_marks(cast, round, offers):
    purchase, both = round.purchase, [cast.scorer1, cast.scorer2]
    late, failed = (early.offer(cast, purchase, name) for name in ("Tessera Data", "Umber Labs"))
    gates.judge(actor=cast.lead, offer=failed, gate=8, result=Result.FAIL, note="No consent")
    recuse(cast.scorer2, late)
    for chosen, scorers, refusal in [
        ([late], [cast.scorer1, cast.scorer1], "at least two scorers"),
        ([late], [cast.scorer1, cast.viewer], "Viewer is not a scorer"),
        ([late], both, "two scorers without a conflict"),
        (offers, both, "Being scored blind"),
        ([failed], both, "Failed required gate 8"),
    ]:
        with pytest.raises(DomainError, match=refusal):
            rounds.start(actor=cast.lead, purchase=purchase, offers=chosen, scorers=scorers)
    second = build.start_round(cast, purchase, [late], [*both, cast.reviewer])
    assert (second.number, rounds.awaited(second)) == (2, [cast.scorer1, cast.reviewer])


def test_nobody_can_force_the_marks_open(cast, round, offers):
    purchase = round.purchase
    build.submit(cast.scorer1, round, dict.fromkeys(offers, FOURS))
    for replacement, refusal in [(None, "needs somebody"), (cast.scorer1, "already has a part")]:
        with pytest.raises(DomainError, match=refusal):
            change(cast, round, offers, scorer=cast.scorer2, replacement=replacement)

    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.lead, roles=["lead", "approver"])
    asked = changes.ask(actor=cast.lead, round=round, offers=offers, reason="Impatient")
    with pytest.raises(PermissionDenied, match="another approver"):
        changes.decide(actor=cast.lead, change=asked, confirm=True)
    changes.decide(actor=cast.lead, change=asked, confirm=False)

    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.scorer2, roles=[])
    assert build.steps(purchase) == [("Replace Second scorer, who cannot score", ["Lead"])]
    change(cast, round, offers)
    assert not is_open(round)
    assert record.section(purchase).scorecards == []


def test_a_dropped_offer_stays_sealed_and_returns_in_a_new_round(cast, round, offers):
    (a, b), purchase = offers, round.purchase
    build.submit(cast.scorer1, round, dict.fromkeys(offers, FOURS))
    change(cast, round, [b])
    build.submit(cast.scorer2, round, {a: FOURS})
    build.confirm(a, cast.scorer1, cast.scorer2)

    section = record.section(purchase)
    assert {card.offer for card in section.scorecards} == {a.pk}
    assert section.events == [
        "Approver confirmed the request of Lead to drop Corvid Data from round 1. The reason: Away"
    ]
    assert (section.offers[1].pending, record.blockers(purchase)) == ("Dropped from its round", [])

    build.scored(cast, purchase, {b: THREES})
    assert [item.total for item in ranking.scored_offers(purchase)] == [80, 60]


def test_an_absent_scorer_is_replaced_and_one_who_submitted_gets_a_deputy(cast, round, offers, web):
    a, b = offers
    build.mark(cast.scorer2, round, dict.fromkeys(offers, [5] * 10))
    form = {
        "scorer": cast.scorer2.pk,
        "replacement": cast.reviewer.pk,
        "offers": [a.pk],
        "reason": "Away",
    }
    web(cast.lead).post(f"/scoring-rounds/{round.pk}/replace/", form)
    asked, approver = round.changes.get(), web(cast.approver)
    assert build.steps(round.purchase)[0] == (
        "Decide whether to replace Second scorer by Reviewer on Arcline Robotics in round 1",
        ["Approver"],
    )
    assert "Confirm the change" in approver.get(asked.get_absolute_url()).text
    approver.post(f"{asked.get_absolute_url()}confirm/")

    assert access.own_scorecards(cast.reviewer, round)[0].own_marks == {}
    build.submit(cast.scorer1, round, {a: FOURS, b: FOURS})
    build.submit(cast.scorer2, round, {})
    assert not is_open(round)
    build.submit(cast.reviewer, round, {a: FOURS})
    assert given(cast, a) == [("First scorer", 4), ("Reviewer", 4)]

    change(cast, round, [b], scorer=cast.scorer2, replacement=cast.reviewer)
    assert given(cast, b) == [("First scorer", 4), ("Second scorer", 5)]
    with pytest.raises(PermissionDenied):
        build.agree(cast.scorer2, b, price=5)
    build.agree(cast.reviewer, b, **dict.fromkeys(build.KEYS, 5))
    build.confirm(b, cast.scorer1, cast.reviewer)
    assert ranking.scored_offers(round.purchase)[0].confirmed_by == ["First scorer", "Reviewer"]


def test_a_recused_scorer_holds_the_round_and_their_marks_become_history(cast, round, offers, web):
    (a, b), purchase = offers, round.purchase
    build.submit(cast.scorer1, round, {a: [5] * 10, b: FOURS}, note="The best by far")
    # Having been their deputy does not bar the reviewer from replacing them later.
    change(cast, round, [a], scorer=cast.scorer1, replacement=cast.reviewer)
    recuse(cast.scorer1, a)
    build.submit(cast.scorer2, round, {a: THREES, b: FOURS})
    assert not is_open(round)
    assert build.steps(purchase) == [("Replace First scorer, who cannot score", ["Lead"])]
    with pytest.raises(DomainError, match="that stands"):
        declarations.declare(actor=cast.scorer1, purchase=purchase, conflicts={a.pk: ""})

    change(cast, round, [a], scorer=cast.scorer1, replacement=cast.reviewer)
    assert not is_open(round)
    build.submit(cast.reviewer, round, {a: THREES})
    build.confirm(a, cast.scorer2, cast.reviewer)
    assert ranking.scored_offers(purchase)[0].total == 60
    page = web(cast.viewer).get(f"/offers/{a.pk}/marks/").text
    assert (
        "The best by far"
        in page.split("Marks that do not count: First scorer, round 1 (recused)")[1]
    )

    # After the opening, a conflict takes the offer back to a blind round.
    build.confirm(b, cast.scorer1, cast.scorer2)
    recuse(cast.scorer2, b)
    assert record.blockers(purchase) == [
        "The marks of Corvid Data are not final. Needs a new blind round."
    ]
    second = build.start_round(cast, purchase, [b], [cast.scorer1, cast.reviewer])
    for person in (cast.scorer1, cast.reviewer):
        build.submit(person, second, {b: THREES})
    build.confirm(b, cast.scorer1, cast.reviewer)

    section = record.section(purchase)
    assert [(item.rank, item.tied) for item in section.offers] == [(1, True), (1, True)]
    assert [(c.scorer, c.offer) for c in section.scorecards if c.recused] == [
        ("First scorer", a.pk),
        ("Second scorer", b.pk),
    ]
    assert faults(section) == []
    logged = Entry.objects.filter(action="scoring.submitted")
    commitments = {x for entry in logged for x in entry.content["data"]["commitments"].values()}
    assert commitments == {card.commitment for card in section.scorecards}


def test_the_lead_reminds_those_who_have_not_submitted(
    cast, round, offers, web, settings, run_jobs, mailoutbox
):
    settings.MAIL_IS_SET_UP = True
    build.submit(cast.scorer1, round, dict.fromkeys(offers, FOURS))
    web(cast.lead).post(f"/scoring-rounds/{round.pk}/remind/")
    run_jobs()
    assert [(mail.to, mail.subject) for mail in mailoutbox] == [
        ([cast.scorer2.email], "[Tengate] Waiting for your marks: Tote picking")
    ]
    assert build.steps(round.purchase) == [
        ("Score the offers (the lead sent a reminder)", ["Second scorer"])
    ]
