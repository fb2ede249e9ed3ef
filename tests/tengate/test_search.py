"""The search finds by name, and only what the person could open."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from procurement.services import gates, team
from tests import looks
from tests.pilots import build as pilots
from tests.pilots import review_build
from tests.procurement import build, vendors
from tests.scorecards import build as scoring


@pytest.fixture
def find(api):
    def found(person, text, **query):
        reply = api(person).get("/api/v1/search/", {"q": text, **query})
        return [(hit["kind"], hit["title"]) for hit in reply.json()["results"]]

    return found


@pytest.fixture
def offer(cast):
    """With a pilot of episodes ep_0 to ep_11, by the operators op_0 and op_1."""
    offer = pilots.offer(cast)
    pilots.reported(cast, pilots.planned(cast, offer), 10, 2)
    return offer


def test_each_kind_is_found_by_its_words_and_leads_to_its_page(cast, api, web, find, offer):
    pilots.contract(offer)
    pilots.lot(cast, offer, 2, 0, first=100)
    build.offer(cast, offer.purchase, "Ärzte 100% Daten")
    lot, pilot = (("delivery", f"Arcline Robotics · {name}") for name in ("Lot 1", "Pilot 1"))

    for text, expected in {
        "PICKING tote": [("purchase", "Tote picking")],
        "arcl": [("vendor", "Arcline Robotics"), ("offer", "Arcline Robotics"), lot, pilot],
        "ärzte tote": [("offer", "Ärzte 100% Daten")],
        "%": [("vendor", "Ärzte 100% Daten"), ("offer", "Ärzte 100% Daten")],
        "Lot 1": [lot],
        "arcline lots": [lot],
        "lot 2": [],
        "ep_1": [("episode", f"ep_{n}") for n in (1, 100, 101, 10, 11)],
        "arcline pilot 1 ep_1 op_0": [("episode", "ep_10")],
        "ärzte ep_1": [],
    }.items():
        assert find(cast.viewer, text) == expected, text
    for text in ("tote", "arcline", "ep_100"):
        for hit in api(cast.viewer).get("/api/v1/search/", {"q": text}).json()["results"]:
            assert web(cast.viewer).get(hit["url"]).status_code == 200, hit


def test_outsiders_find_nothing_and_limited_roles_only_what_is_theirs(cast, find, offer):
    def all_found(person):
        return [hit for text in ("tote", "arcline", "pilot", "ep_1") for hit in find(person, text)]

    purchase, person = offer.purchase, cast.outsider
    assert all_found(person) == all_found(cast.admin) == []
    for role in ("finance", "counsel"):
        team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=[role])
        assert all_found(person) == [("purchase", "Tote picking")]
    gates.assign(actor=cast.lead, purchase=purchase, gate=7, person=person)
    assert all_found(person) == [("purchase", "Tote picking"), ("offer", "Arcline Robotics")]


def test_a_scorer_finds_an_offer_and_its_episodes_only_after_declaring(cast, web, find):
    purchase = scoring.locked(cast)
    offer = build.cleared_offer(cast, purchase)
    pilots.reported(cast, pilots.planned(cast, offer, kind="sample"), 1, 0)

    assert web(cast.scorer1).get(offer.get_absolute_url()).status_code == 403
    assert find(cast.scorer1, "arcline") == [("vendor", "Arcline Robotics")]
    assert find(cast.scorer1, "ep_0") == []
    scoring.scored(cast, purchase, {offer: [4] * 10})
    assert [kind for kind, _ in find(cast.scorer1, "arcline")] == ["vendor", "offer", "delivery"]
    assert find(cast.scorer1, "ep_0") == [("episode", "ep_0")]


def test_a_sealed_bid_and_a_label_to_audit_are_neither_found_nor_shown(cast, web, find):
    pilot = review_build.delivered(cast, episodes=4)
    purchase = build.locked(cast, title="Second")
    [sealed] = vendors.issued(cast, purchase, "Borealis")
    vendors.submit(vendors.portal(cast, sealed), residency="Atlantis")
    sealed.refresh_from_db()

    assert sealed.state == "sealed"
    assert pilot.episodes.filter(task="open the drawer", name="ep_0").exists()
    assert find(cast.lead, "atlantis") == find(cast.reviewer, "drawer") == []
    assert "Atlantis" not in web(cast.lead).get("/search/?q=borealis").text
    page = web(cast.reviewer).get("/search/?q=ep_0").text
    assert "ep_0</a>" in page
    assert "drawer" not in page
    assert web(cast.lead).get(sealed.get_absolute_url()).status_code == 200


def test_the_queries_are_the_same_for_one_match_and_for_many(cast, api, offer):
    client, counts = api(cast.lead), []
    for limit in (1, 1, 100):
        with CaptureQueriesContext(connection) as queries:
            reply = client.get("/api/v1/search/", {"q": "e", "limit": limit}).json()
        counts.append((len(queries), len(reply["results"]), reply["has_more"]))

    assert counts[1:] == [(counts[1][0], 5, ["episode"]), (counts[1][0], 16, [])]


def test_a_bad_query_is_refused_in_words(cast, api, web):
    for text, words in {"a " * 11: "at most 10 words", "a" * 201: "200", "a\0": "Null"}.items():
        assert (
            words in api(cast.lead).get("/api/v1/search/", {"q": text}).json()["error"]["message"]
        )
        assert words in web(cast.lead).get("/search/", {"q": text}).text
    assert "Find anything by its name" in web(cast.lead).get("/search/?q=+").text
    assert "<b>" not in web(cast.lead).get("/search/", {"q": '"><b>'}).text


def test_the_box_in_the_top_bar_leads_to_an_episode(browse, cast, offer):
    page = browse(cast.viewer)
    page.keyboard.press("/")
    page.keyboard.type("e")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Results for “e”").wait_for()
    faults = looks.faults(page, "search")
    page.get_by_role("link", name="More episodes").click()
    expect(page.get_by_role("searchbox")).to_have_value("e")
    page.get_by_role("link", name="ep_11").click()

    expect(page.get_by_role("heading", level=1)).to_contain_text("ep_11")
    assert faults == []
