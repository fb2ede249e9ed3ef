"""What trials say in plain words, and trials that come after a lot is accepted."""

import pytest

from core.errors import DomainError
from core.services import sheet_files
from pilots.rules import effects, tables, trials
from pilots.rules.evidence import Count, PairedTrials, Thresholds, Trials
from pilots.rules.figures import MetricDisplay
from pilots.selectors import imported_evidence, orders
from pilots.services import evidence, lots
from tests.decisions import build as decisions
from tests.pilots import build
from tests.pilots.test_lots import awarded
from training.selectors.effects import effect_on_policy

UNCLEAR = "No clear effect: 60% → 66%, 50 trials each"
RUN = "https://runs.example/7"


def counted(old, new):
    baseline, candidate = (Count(hits=hits, total=total) for hits, total in (old, new))
    return Trials(baseline=baseline, candidate=candidate)


def tried(cast, delivery, *counts, **options):
    file = build.trials_sheet(*counts)
    results = trials.from_table(sheet_files.read(file, tables.TRIALS))
    return evidence.add_trials(
        actor=cast.lead, delivery=delivery, trials=results, file=file, **options
    )


def open_lot(cast):
    offer = build.offer(cast)
    build.passed(cast, offer)
    return build.lot(cast, awarded(cast, offer))


@pytest.mark.parametrize(
    ("found", "sentence", "tone"),
    [
        (counted((30, 50), (33, 50)), UNCLEAR, "warn"),
        (counted((30, 50), (40, 50)), "Helps: 60% → 80%, 50 trials each", "good"),
        (counted((45, 50), (20, 48)), "Hurts: 90% → 42%, 50 and 48 trials", "bad"),
        (counted((0, 1), (1, 1)), "No clear effect: 0% → 100%, 1 trial each", "warn"),
        (
            counted((600, 1000), (602, 1000)),
            "No clear effect: 60.0% → 60.2%, 1,000 trials each",
            "warn",
        ),
        (
            PairedTrials(both=30, candidate_only=8, baseline_only=0, neither=12),
            "Helps: 60% → 76%, 50 trials each",
            "good",
        ),
    ],
)
def test_the_effect_is_said_in_words_and_is_green_only_when_it_is_clear(found, sentence, tone):
    delta = trials.delta(found, Thresholds())
    assert effects.sentence(delta, found) == sentence
    assert MetricDisplay(delta).tone == tone


def test_a_pass_with_no_clear_effect_says_so_on_its_pages(cast, web):
    offer = build.offer(cast)
    pilot = build.reported(cast, build.planned(cast, offer))
    assert effect_on_policy(offer.deliveries.all()) is None
    tried(cast, pilot, 33, 30)
    assert pilot.result.metric("policy_delta").verdict == "pass"
    for path in (pilot.get_absolute_url(), f"/deliveries/{pilot.pk}/trials/"):
        assert UNCLEAR in web(cast.viewer).get(path).text
    assert effect_on_policy(offer.deliveries.all()).sentence == UNCLEAR


def test_the_record_says_it_on_its_first_page_and_beside_the_metric(cast):
    offer = build.offer(cast)
    tried(cast, build.passed(cast, offer), 33, 30)
    record = decisions.sealed(cast, offer.purchase, [offer])
    pages = build.pdf_text(decisions.read(record.file)).split("\f")
    said = [UNCLEAR in " ".join(page.split()) for page in pages]
    assert said[0]
    assert any(said[1:])


def test_trials_on_an_accepted_lot_reach_the_track_record_and_change_no_payment(cast, api, web):
    lot, lead = open_lot(cast), api(cast.lead)
    offer = lot.offer
    lots.decide(actor=cast.lead, lot=lot, accept=True)
    before = (lot.verdict, lot.computed, orders.account(lot))
    rows = [
        {"policy": policy, "success": n < won}
        for policy, won in (("baseline", 40), ("candidate", 10))
        for n in range(50)
    ]

    def post(**body):
        path = f"/api/v1/deliveries/{lot.pk}/trial-results/"
        return lead.post(path, {"trials": rows, **body}, format="json")

    assert "whole web address" in post(link="javascript:alert(1)").text
    first = post().json()
    assert first["after_acceptance"]
    linked = post(link=RUN).json()
    assert (linked["link"], post().json()["id"]) == (RUN, linked["id"])
    lot.refresh_from_db()
    assert (lot.verdict, lot.computed, orders.account(lot)) == before
    assert imported_evidence.policy_trials(lot) == (None, "")

    hurts = "Hurts: 80% → 20%, 50 trials each"
    [dealing] = lead.get(f"/api/v1/vendors/{offer.vendor_id}/dealings/").json()["results"]
    assert [(each["title"], each["verdict"]) for each in dealing["policy_effects"]] == [
        ("Pilot 1", "helps"),
        ("Lot 1", "hurts"),
    ]
    record = web(cast.viewer).get(f"/portfolio/vendors/{offer.vendor_id}/").text
    assert hurts in record
    assert RUN in record
    assert hurts in web(cast.viewer).get(lot.get_absolute_url()).text
    assert effect_on_policy(offer.deliveries.all()).sentence == hurts


def test_the_import_page_takes_a_link_and_keeps_the_sheet_when_it_is_wrong(cast, web):
    lot = open_lot(cast)
    lots.decide(actor=cast.lead, lot=lot, accept=True)
    pages, path = web(cast.reviewer), f"/deliveries/{lot.pk}/trials/import/"
    assert path in pages.get(f"/deliveries/{lot.pk}/trials/").text
    preview = pages.post(path, {"file": build.trials_sheet()})
    body = {"ticket": preview.context["sheet"].ticket, "confirm": ""}
    refused = pages.post(path, body | {"link": "run seven"}).text
    assert "whole web address" in refused
    assert 'value="run seven"' in refused
    assert RUN in pages.post(path, body | {"link": RUN}, follow=True).text


def test_a_lot_that_was_sent_back_takes_no_trials(cast):
    lot = open_lot(cast)
    lots.decide(actor=cast.lead, lot=lot, accept=False, reason="Too few hours")
    with pytest.raises(DomainError, match="It was sent back"):
        tried(cast, lot)
