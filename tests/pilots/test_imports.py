"""Imported label audits and trials: what is enough to pass on, and for how long."""

import json

import pytest
from django.core.files.base import ContentFile

from core.errors import DomainError
from core.services import sheet_files
from pilots import record
from pilots.rules import tables, trials
from pilots.rules.evidence import Count
from pilots.services import evidence
from tests.pilots import build, review_build


def audit(cast, delivery, rows, heading="item_id,vendor_label,audit_label"):
    file = review_build.sheet(heading, rows)
    table = sheet_files.read(file, tables.LABELS)
    return evidence.add_label_audit(actor=cast.lead, delivery=delivery, table=table, file=file)


def tried(cast, delivery, *counts):
    file = build.trials_sheet(*counts)
    results = trials.from_table(sheet_files.read(file, tables.TRIALS))
    evidence.add_trials(actor=cast.lead, delivery=delivery, trials=results, file=file)
    return delivery.result.metric("policy_delta").verdict


def verdicts(delivery):
    return [metric.verdict for metric in delivery.result.metrics[1:3]]


def test_an_audit_from_elsewhere_must_be_large_enough_and_is_marked(cast, web):
    pilot = build.planned(cast, build.offer(cast), label_share="0.5")
    with pytest.raises(DomainError, match=r"holds 1 label, and a sample .* elsewhere needs 30"):
        build.audited(cast, pilot, 1, 1)
    build.audited(cast, pilot, 40, 40)
    build.reported(cast, pilot)
    gap = (
        "The imported label audit does not count. "
        "It holds 40 labels, and the plan asks for 45 of 90 usable episodes."
    )
    assert (pilot.inputs.labels, gap in pilot.result.reasons) == (None, True)

    for _ in range(2):
        build.audited(cast, pilot, 45, 45)
    assert (pilot.inputs.labels, pilot.label_audits.count()) == (Count(hits=45, total=45), 2)
    assert "chosen outside Tengate" in web(cast.viewer).get(pilot.get_absolute_url()).text
    assert record.section(pilot.purchase).attempts[0].outside_audit


def test_an_audit_of_episodes_must_be_of_those_that_were_drawn(cast):
    pilot = review_build.delivered(cast, review_share=0, label_share="0.1")
    with pytest.raises(DomainError, match="none has been drawn"):
        audit(cast, pilot, [f"ep_{n},a,a" for n in range(35)])

    items = review_build.drawn(cast, pilot).review_items
    drawn = list(items.values_list("episode__name", flat=True))
    other = pilot.episodes.exclude(name__in=drawn).first().name
    with pytest.raises(DomainError, match=f"1 outside the drawn sample, such as “{other}”"):
        audit(cast, pilot, [f"{name},a,a" for name in (*drawn, other)])
    with pytest.raises(DomainError, match="leaves out 1 of the 4 episodes"):
        audit(cast, pilot, [f"{name},a,a" for name in drawn[1:]])

    segments = [f"{name}-{n},{name},a,a" for name in drawn for n in range(2)]
    audit(cast, pilot, segments, "item_id,episode_id,vendor_label,audit_label")
    assert (pilot.inputs.labels, pilot.has_outside_audit) == (Count(hits=8, total=8), False)


def test_an_import_never_lifts_the_drawn_labels(cast):
    pilot = review_build.drawn(cast, review_build.delivered(cast, review_share=0, episodes=8))
    assert build.audited(cast, pilot, 150, 150).inputs.labels is None
    assert pilot.gaps["label_accuracy"].endswith("drawn here have to be audited too.")

    review_build.work(cast.reviewer, pilot, lambda episode: {"label": "None of these"}, most=1)
    review_build.work(cast.reviewer, pilot)
    assert (pilot.inputs.labels, pilot.gaps) == (Count(hits=1, total=2), {})
    assert build.audited(cast, pilot, 10, 150).inputs.labels == Count(hits=10, total=150)


def test_a_later_batch_ends_a_pass_but_not_a_fail(cast):
    pilot = build.passed(cast, build.offer(cast))
    assert build.reported(cast, pilot, 5, 0).verdict == "pass", "It holds only repeats."

    build.reported(cast, pilot, 10, 0, first=500)
    assert (pilot.verdict, verdicts(pilot)) == ("incomplete", ["not_measured"] * 2)
    assert pilot.result.reasons[-2:] == (
        "The imported label audit does not count. Batch 3 came after it.",
        "The imported trials do not count. Batch 3 came after them.",
    )
    with pytest.raises(DomainError, match="imported before batch 3 came"):
        build.audited(cast, pilot)

    tried(cast, build.audited(cast, pilot, 100, 150), 20, 30)
    assert verdicts(build.reported(cast, pilot, 10, 0, first=600)) == ["fail"] * 2


def test_fewer_trials_than_planned_can_fail_but_not_pass(cast):
    pilot = build.planned(cast, build.offer(cast))
    assert [tried(cast, pilot, *counts) for counts in ((1, 1, 1), (0, 1, 1), (30, 30, 50))] == [
        "not_measured",
        "fail",
        "pass",
    ]


def test_probes_of_a_batch_or_a_source_stand_beside_every_vendors_trials(cast, web, api):
    pilot, lead = build.passed(cast, build.offer(cast)), web(cast.lead)
    url = f"/deliveries/{pilot.pk}/trials/"
    assert list(lead.get(url).context["scopes"]) == ["batch:1", "operator:op_0", "operator:op_1"]
    importing = f"{url}import/?of=batch:1"
    ticket = lead.post(importing, {"file": build.trials_sheet(35)}).context["sheet"].ticket
    lead.post(importing, {"ticket": ticket, "confirm": ""})

    def send(source):
        body = {"file": build.trials_sheet(10), "source": source}
        return api(cast.lead).post(f"/api/v1{url}", body, format="multipart").status_code

    assert (send("operator:op_1"), send("rig:op_1")) == (201, 400)
    assert build.settled(pilot).verdict == "pass"
    assert "Operator op_1, by task" in lead.get(url).text
    compared = f"/purchases/{pilot.purchase.pk}/trials/"
    rows = api(cast.viewer).get(f"/api/v1{compared}").json()["results"]
    assert [(row["scope"], row["delta"]["value"]) for row in rows] == [
        ("", "0.2"),
        ("Batch 1", "0.1"),
        ("Operator op_1", "-0.4"),
    ]
    assert "Pilot 1: Operator op_1" in web(cast.viewer).get(compared).text


def test_evaluations_from_the_same_seeds_are_paired(cast, api, web):
    pilot = build.planned(cast, build.offer(cast), trials_per_policy=15)

    def evaluation(successes):
        episodes = [{"seed": n, "success": won} for n, won in enumerate(successes)]
        return ContentFile(json.dumps({"per_episode": episodes}).encode(), "eval_info.json")

    def send(candidate, baseline):
        body = {"candidate": candidate, "baseline": baseline}
        url = f"/api/v1/deliveries/{pilot.pk}/evaluations/"
        return api(cast.lead).post(url, body, format="multipart")

    send(evaluation([True] * 12 + [False] * 3), evaluation([False] * 12 + [True] * 3))
    refused = send(evaluation([True]), build.trials_sheet())
    assert refused.json()["error"]["fields"] == {
        "baseline": "This file is not valid JSON, at line 1."
    }
    assert "paired, p = 0.0213" in web(cast.viewer).get(f"/deliveries/{pilot.pk}/trials/").text
    assert build.settled(pilot).result.metric("policy_delta").verdict == "pass"
