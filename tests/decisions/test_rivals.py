"""Another vendor's name, in what the team writes for one vendor."""

import pytest

from core.errors import DomainError
from pilots.exports import vendor_report
from pilots.rules import lot_terms
from pilots.selectors import rejections
from pilots.services import appeals, lots, stages
from procurement.rules.rival_names import mentions
from tests import looks
from tests.decisions import build
from tests.pilots import build as pilots
from tests.pilots import review_build as reviews
from tests.procurement import vendors

BIDDERS = ("Arcline Robotics", "Gantry Works")
ORDINARY = "Your gantry shook during the pilot."


@pytest.fixture
def debriefed(cast, short_records):
    purchase, (own, rival) = build.informal(cast, *BIDDERS)
    build.sealed(cast, purchase, [rival])
    return own


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("We chose Kestrel.", [("Kestrel, Inc.", "Kestrel")]),
        ("we chose kestrel inc", [("Kestrel, Inc.", "")]),
        ("We chose Kestrel, Inc.", [("Kestrel, Inc.", "")]),
        ("It does not scale", [("Scale", "scale")]),
        ("Lift the tote. Works well.", []),
    ],
)
def test_a_name_is_told_from_a_word_that_may_be_one(text, found):
    assert list(mentions(text, "Arcline", ["Kestrel, Inc.", "Scale", "Tote Works"])) == found


def test_a_debrief_names_the_word_and_is_sent_once_it_is_confirmed(cast, api, debriefed):
    lead, url = api(cast.lead), f"/api/v1/offers/{debriefed.pk}/debrief/"
    refused = lead.post(url, {"message": ORDINARY}).json()["error"]["fields"]["message"]
    assert refused.startswith("“gantry” may name Gantry Works.")
    named = {"message": "gantry works won", "ordinary_words": ["gantry", "gantry works"]}
    assert "This names Gantry Works" in lead.post(url, named).text

    sent = lead.post(url, {"message": ORDINARY, "ordinary_words": ["Gantry"]})

    assert (sent.status_code, sent.json()["letter"]["message"]) == (201, ORDINARY)


def test_the_page_asks_about_the_word(cast, browse, debriefed):
    page = browse(cast.lead)
    page.goto(f"/offers/{debriefed.pk}/debrief/")
    assert "ordinary word" not in page.content()
    page.get_by_label("Your message").fill(ORDINARY)
    page.get_by_role("button", name="Release to the vendor").click()
    page.get_by_label("“gantry” is an ordinary word here").check()
    assert looks.faults(page, "debrief-word") == []
    assert not debriefed.debriefs.exists()

    page.get_by_role("button", name="Release to the vendor").click()

    page.get_by_role("button", name="Release again").wait_for()
    assert debriefed.debriefs.get().letter.message == ORDINARY
    assert page.get_by_label("Your message").input_value() == ORDINARY


def test_a_lots_report_and_rulings_name_no_rival(cast):
    _, (own, _) = build.informal(cast, *BIDDERS)
    pilots.contract(own, conditions=["Match the 37.77 of Gantry Works", "Send a datasheet"])
    vendor, lot = vendors.portal(cast, own), pilots.lot(cast, own, 9, 1)
    reviews.reviewed(cast, lot)
    for key in ("condition-1", "condition-2"):
        stages.attest(actor=cast.lead, delivery=lot, condition=key, holds=False, note="Not done")
    for reason in ("gantry works does better", "Gantry does better"):
        with pytest.raises(DomainError, match="This names Gantry Works, and Arcline"):
            lots.decide(actor=cast.lead, lot=lot, accept=False, reason=reason)

    lots.decide(actor=cast.lead, lot=lot, accept=False, reason="The gantry shook")

    report = " ".join(pilots.pdf_text(vendor_report.as_pdf(pilots.settled(lot))).split())
    assert f"Condition 1 is not met. {lot_terms.WITHHELD}" in report
    assert "Agreed: Send a datasheet." in report
    for text in (report, vendor.get(f"{vendor.root}deliveries/").text):
        assert ("Gantry" in text, "37.77" in text) == (False, False)

    later = build.accepted_lot(cast, own)
    given = {"actor": cast.lead, "delivery": later}
    keys = [each.pk for each in rejections.appealable(later)]
    made = [each.pk for each in appeals.appeal(**given, episodes=keys, reason="It is fine")]
    with pytest.raises(DomainError, match="write it in lower case"):
        appeals.rule(**given, appeals=made, upheld=False, reason="Gantry manages it")
