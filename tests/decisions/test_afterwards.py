from decisions.services import debriefs, proposals
from procurement.rules.gates import Result
from procurement.services import gates
from tests.decisions import build, pdfs
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.procurement import vendors
from tests.scorecards import build as scoring


def test_a_debrief_holds_no_rivals_data_and_no_internal_note(cast, api, short_records):
    purchase = scoring.locked(cast, approach="rfp")
    winner = procurement.cleared_offer(cast, purchase, "Arcline Robotics", capture_rate="43.21")
    loser = procurement.offer(cast, purchase, "Corvid Data")
    gates.judge(actor=cast.lead, offer=loser, gate=10, result=Result.PARTIAL, note="Sloppy people")
    gates.pass_several(actor=cast.lead, offer=loser, gates=range(1, 10))
    first, second = scoring.KEYS[:2]
    comments = {
        winner: {first: "Only for the winner"},
        loser: {first: "State your yield in writing.", second: "Arcline offers depth too."},
    }
    marks = {winner: scoring.EXAMPLE["Arcline Robotics"], loser: scoring.EXAMPLE["Corvid Data"]}
    scoring.scored(cast, purchase, marks, comments)
    theirs, rivals = vendors.portal(cast, loser), vendors.portal(cast, winner)
    lead, url = api(cast.lead), f"/api/v1/offers/{loser.pk}/debrief/"
    assert lead.post(url, {}).status_code == 400
    build.sealed(cast, purchase, [winner], reason="Our private reason")
    assert theirs.get(f"{theirs.root}debrief/").status_code == 404
    refused = lead.post(url, {"message": "We chose ARCLINE ROBOTICS."}).json()["error"]
    assert refused["fields"] == {
        "message": "This names Arcline Robotics. A letter may not speak of a rival."
    }

    assert lead.post(url, {"message": "ARCLINE was cheaper."}).status_code == 400

    assert lead.post(f"{url}preview/", {"message": "Maybe"}).json()["message"] == "Maybe"

    lead.post(url, {"message": "Do bid again."})

    assert lead.post(url, {"message": "Written without seeing that one."}).status_code == 409
    page = theirs.get(f"{theirs.root}debrief/").text
    pdf = b"".join(theirs.get(f"{theirs.root}debrief/pdf/").streaming_content)
    assert pdfs.attached(pdf) == {}
    for text in (page, " ".join(pdfs.pages(pdf))):
        for told in (
            "not to award",
            "Do bid again.",
            "State your yield in writing.",
            "77.8 of 100",
        ):
            assert told in text
        secrets = ("Arcline", "43.21", "78.8", "winner", "Sloppy", "From the answers", "private")
        assert [each for each in secrets if each in text] == []
    assert rivals.get(f"{rivals.root}debrief/").status_code == 404


def test_a_vendor_whose_outcome_is_superseded_is_due_another_debrief(cast, web, short_records):
    purchase, offers = build.informal(cast, "Arcline Robotics", "Corvid Data", "Gantry Works")
    build.sealed(cast, purchase, offers[:1])
    for offer in offers:
        debriefs.release(actor=cast.lead, offer=offer)
    assert build.next_steps(purchase) == []

    proposals.reopen(actor=cast.lead, purchase=purchase, reason="The wrong vendor")
    build.sealed(cast, purchase, offers[1:2])

    assert ("Debrief the vendors", [cast.lead]) in build.next_steps(purchase)
    page = web(cast.lead).get(f"/purchases/{purchase.pk}/decision/")
    assert page.context["debriefed"] == [offers[2].pk]


def test_portfolio_and_track_record_show_only_the_purchases_of_the_reader(
    cast, api, web, short_records
):
    offer = pilots.offer(cast)
    pilots.passed(cast, offer)
    build.sealed(cast, offer.purchase, [offer])
    viewer, url = web(cast.viewer), f"/portfolio/vendors/{offer.vendor_id}/"
    hidden, _ = build.informal(cast, "Arcline Robotics", "Unseen Vendor", title="Unseen purchase")
    procurement.team.set_roles(actor=cast.lead, purchase=hidden, person=cast.viewer, roles=[])
    build.informal(cast, "Arcline Robotics", "Corvid Data", title="Second purchase")

    page = viewer.get("/portfolio/").text

    assert "Second purchase" in viewer.get(url).text
    assert "Piloted: self-reported" in page
    assert "Unseen" not in page + viewer.get(url).text
    assert "Unseen purchase" in web(cast.lead).get(url).text
    assert web(cast.outsider).get(url).status_code == 404
    found = api(cast.viewer).get("/api/v1/portfolio/").json()
    assert found["spend"] == [
        {
            "currency": "USD",
            "committed": "50000",
            "ordered_hours": "1000",
            "accepted_hours": "0",
            "per_usable_hour": "50",
        }
    ]
    assert [
        (each["name"], each["offers"], each["pilots_passed"], each["mean_yield_gap"])
        for each in api(cast.viewer).get("/api/v1/portfolio/vendors/").json()["results"]
    ] == [("Arcline Robotics", 2, 1, "2"), ("Corvid Data", 1, 0, None)]
