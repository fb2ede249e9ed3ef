"""A probe of a pilot or a lot, from the buyer's upload to the track record."""

import pytest
from django.core.files.base import ContentFile

from core.errors import DomainError
from core.services import jobs
from inspection.probe import ProbeFinding
from pilots.selectors import orders
from pilots.services import evidence, lots
from tests.inspection import deliveries, reaching
from tests.inspection.reaching import takes
from tests.pilots import build
from tests.pilots.test_lots import awarded
from tests.procurement import build as procurement
from training.rules.probes import ProbeResult
from training.selectors.effects import effect_on_policy
from training.services import probes, withdrawals


def archive(folder, episodes):
    return deliveries.zipped(reaching.written(folder, episodes))


def own_episodes(cast, purchase, folder):
    return [
        probes.add_dataset(
            actor=cast.lead,
            purchase=purchase,
            name=name,
            file=ContentFile(archive(folder / name, episodes).read_bytes(), f"{name}.zip"),
        )
        for name, episodes in (("Held out", takes(0, 12)), ("In use", takes(20, 3)))
    ]


def with_a_reversed_rig(cast, delivery, folder):
    """Batch 1 is sound, from rig A. Batch 2, from rig B, has its gripper's command reversed."""
    sound = takes(100, 20, rig="A")
    wrong = takes(200, 10, rig="B", operator="Left", reversed_gripper=True)
    for name, episodes in (("first", sound), ("second", wrong)):
        build.upload(cast, delivery, archive(folder / name, episodes))
    build.settled(delivery)
    for episode in delivery.episodes.exclude(status="usable"):
        evidence.overrule(actor=cast.lead, episode=episode, usable=True, reason="For the probe")
    return delivery


def verdicts(result):
    return {
        f"{kind} {each['name']}": each["verdict"]
        for kind, found in result["parts"].items()
        for each in found
    }


def test_a_probe_of_an_accepted_lot_finds_the_rig_and_changes_no_payment(
    cast, api, web, run_jobs, tmp_path
):
    offer, lead = build.offer(cast), api(cast.lead)
    build.passed(cast, offer)
    lot = lots.open_lot(actor=cast.lead, offer=awarded(cast, offer))
    with_a_reversed_rig(cast, lot, tmp_path)
    evidence.overrule(actor=cast.lead, episode=lot.episodes.first(), usable=False, reason="Blurred")
    lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Agreed")
    before = (lot.verdict, lot.computed, orders.account(lot))
    reference, baseline = own_episodes(cast, offer.purchase, tmp_path)

    def start(**body):
        body = {"reference": reference.pk} | body
        return lead.post(f"/api/v1/deliveries/{lot.pk}/probes/", body, format="json")

    assert "cannot be the baseline" in start(baseline=reference.pk).text
    assert "added to this purchase" in start(baseline=baseline.pk + 1).text
    started = start(baseline=baseline.pk, link="https://runs.example/7").json()
    assert started["result"] is None
    assert "already running" in start().text
    run_jobs()
    result = lead.get(f"/api/v1/probes/{started['id']}/").json()["result"]
    expected = {"batch 1": "helps", "batch 2": "hurts", "rig A": "helps", "rig B": "hurts"}
    assert verdicts(result) == expected
    assert result["comparisons"]["rig"] == "The error is clearly higher with rig B than with rig A."
    # The sound batch's gain and the other's harm cancel out.
    assert (result["whole"]["verdict"], result["whole"]["episodes"]) == ("no_clear_effect", 29)

    lot.refresh_from_db()
    assert (lot.verdict, lot.computed, orders.account(lot)) == before
    pages, sentence = web(cast.viewer), result["whole"]["sentence"]
    page = pages.get(f"/deliveries/{lot.pk}/probes/").text
    for words in (sentence, "batch 2, rig B", "looks reversed", "not task success"):
        assert words in page
    sentence += "; batch 2 and rig B hurt"
    assert "Batch 2 and rig B hurt" in pages.get(f"/purchases/{offer.purchase_id}/probes/").text
    assert lead.get(f"/api/v1/purchases/{offer.purchase_id}/probes/").json()["results"]
    record = pages.get(f"/portfolio/vendors/{offer.vendor_id}/").text
    assert sentence in record
    assert "https://runs.example/7" in record
    assert effect_on_policy([lot]).sentence == sentence
    assert effect_on_policy(offer.deliveries.all()).measure == "trials"

    alone = start().json()
    run_jobs()
    result = lead.get(f"/api/v1/probes/{alone['id']}/").json()["result"]
    assert (result["whole"], verdicts(result)["rig B"]) == (None, "hurts")

    withdrawals.withdraw(actor=cast.lead, offer=offer, by="operator", name="Left", reason="Asked")
    assert "usable episodes have changed" in pages.get(f"/probes/{alone['id']}/").text
    after = start(baseline=baseline.pk).json()
    run_jobs()
    result = lead.get(f"/api/v1/probes/{after['id']}/").json()["result"]
    assert (result["whole"]["episodes"], result["parts"]) == (19, {})

    late = start(baseline=baseline.pk).json()
    rest = {"delivery": lot.pk, "episodes": [each.name for each in lot.episodes.all()]}
    withdrawals.withdraw(actor=cast.lead, offer=offer, by="episodes", reason="Asked", **rest)
    run_jobs()
    assert "whose consent stands is left" in pages.get(f"/probes/{late['id']}/").text


def test_the_page_by_vendor_says_that_two_verdicts_are_no_difference(cast, web, tmp_path):
    pilot = build.planned(cast, build.offer(cast))
    rival = procurement.cleared_offer(cast, pilot.purchase, "Corvid Data")
    reference, baseline = own_episodes(cast, pilot.purchase, tmp_path)
    for delivery, found in (
        (pilot, ProbeFinding("Pilot", -0.3, -0.4, -0.2, "helps")),
        (build.planned(cast, rival), ProbeFinding("Pilot", -0.1, -0.3, 0.1)),
    ):
        delivery.probes.create(
            reference=reference,
            baseline=baseline,
            job=jobs.enqueue(task=probes.TASK, label="Probing", args={}),
            started_by=cast.lead,
            content=ProbeResult(found, {}, 10, []).to_json(),
        )

    page = web(cast.viewer).get(f"/purchases/{pilot.purchase.pk}/probes/").text

    assert "None is clearly better than another. “Helps” beside “No clear effect” is no" in page


def test_a_probe_says_why_it_cannot_start_or_failed(cast, web, run_jobs, tmp_path, settings):
    pilot, pages = build.planned(cast, build.offer(cast)), web(cast.reviewer)
    base = f"/deliveries/{pilot.pk}/probes/"
    assert "there are none yet" in pages.get(base).text

    def add(name, **body):
        return pages.post(f"{base}episodes/", {"name": name, **body}, follow=True).text

    settings.DELIVERY_ROOTS = [tmp_path / "allowed"]
    assert "Give either a file or a folder" in add("Mine")
    assert "Give a folder within" in add("Mine", location=str(tmp_path))
    assert "Start the probe" in add("Mine", file=ContentFile(b"Not recordings", "notes.txt"))
    assert "already has episodes named" in add("Mine", file=ContentFile(b"More", "more.txt"))
    add("Folder", location=str(reaching.written(tmp_path / "allowed/own", takes(0, 3))))
    junk, folder = pilot.purchase.probe_datasets.all()
    with pytest.raises(DomainError, match="there are none yet"):
        probes.start(actor=cast.lead, delivery=pilot, reference=folder)

    build.inspected(cast, pilot, episodes=3)
    for body, cause in (
        ({"reference": folder.pk, "baseline": junk.pk}, "“Mine” cannot be used."),
        ({"reference": folder.pk}, "Start a probe with a baseline."),
    ):
        assert "Waiting for a worker" in pages.post(f"{base}new/", body, follow=True).text
        run_jobs()
        assert cause in pages.get(base).text
    assert pilot.result.metric("policy_delta").value is None
