"""What every team gets: one reviewer and a random sample."""

import csv
import io
from collections import Counter
from decimal import Decimal

import pytest
from django.urls import reverse

from core.errors import DomainError, StaleEdit
from pilots import record
from pilots.exports import vendor_report
from pilots.models import ReviewItem
from pilots.rules import record as record_rules
from pilots.rules.evidence import Count
from pilots.rules.plan import Plan
from pilots.rules.review_plan import ReviewAnswer
from pilots.selectors import review_queue
from pilots.services import evidence, plans, review_draws, review_verdicts
from tests.pilots import build, review_build
from tests.pilots.review_build import TASKS

REJECTED = {"usable": False, "reason": "task_failed"}


def amend(cast, delivery, **changes):
    plan = Plan.parse(delivery.planned | changes)
    plans.amend(
        actor=cast.lead, delivery=delivery, revision=delivery.revision, reason="More", plan=plan
    )
    return build.settled(delivery)


def test_the_sample_decides_the_yield_and_the_labels_and_the_record_recomputes(cast):
    delivery = review_build.delivered(cast)
    assert delivery.result.metric("yield").verdict == "not_measured"
    assert "The sample for review has yet to be drawn." in delivery.result.reasons

    items = list(review_build.drawn(cast, delivery).review_items.all())
    judged = [item.episode for item in items if item.asks_usable]
    relabelled = [item.episode for item in items if item.asks_label]
    assert Counter(episode.operator for episode in judged) == {"op_0": 10, "op_1": 10}
    assert (len(items), len(relabelled)) == (20, 10)
    with pytest.raises(DomainError, match="nothing to draw"):
        review_draws.draw(actor=cast.lead, delivery=delivery)

    def judge(episode):
        wrong = {"label": "None of these"} if episode == relabelled[0] else {}
        return wrong | (REJECTED if episode in judged[:2] else {})

    shown = {(item.asks_label, review_queue.task_to_show(item) in TASKS) for item in items}
    assert shown == {(True, False), (False, True)}

    review_build.work(cast.reviewer, delivery, judge, most=19)
    assert "The review has not finished." in delivery.result.reasons
    assert delivery.result.metric("yield").value is None
    review_build.work(cast.reviewer, delivery, judge)
    metric = delivery.result.metric("yield")
    assert (metric.value, metric.verdict, metric.high) == (Decimal("0.9"), "pass", Decimal("0.95"))
    assert (delivery.inputs.labels, delivery.inputs.pending) == (Count(hits=9, total=10), ())
    assert [(loss.label, loss.episodes) for loss in delivery.tally.losses] == [
        ("Rejected in review", 2),
        ("Estimated from the review, among episodes not reviewed", 0),
    ]
    assert delivery.offer.measurements.get(requirement="usable_yield").value == 90

    section = record.section(delivery.purchase).to_json()
    assert record_rules.faults(record_rules.PilotsSection.parse(section)) == []
    section["attempts"][0]["inputs"]["review"]["pools"][0]["usable_s"] = "1200"
    assert record_rules.faults(record_rules.PilotsSection.parse(section)) == [
        "Pilot 1 of Arcline Robotics: usable-hour yield does not follow from its inputs."
    ]

    # Ruling out the sample's bad episodes must not improve the estimate for the rest.
    for episode in judged[:2]:
        evidence.overrule(actor=cast.lead, episode=episode, usable=False, reason="Bad")
    assert build.settled(delivery).result.metric("yield").value == Decimal("0.9")


def test_a_new_batch_or_a_raised_rate_adds_to_the_sample_and_nothing_is_redrawn(cast):
    delivery = review_build.delivered(cast, episodes=12)
    review_build.reviewed(cast, delivery, lambda episode: REJECTED)
    first = set(delivery.review_items.values_list("pk", "episode", "state"))
    assert delivery.result.metric("yield").value == 0

    review_build.more(cast, delivery, 12, first=12)
    assert (delivery.inputs.review.stage, delivery.inputs.labels) == ("to_draw", None)
    review_build.reviewed(cast, delivery)
    assert delivery.result.metric("yield").value == Decimal("0.5")

    assert amend(cast, delivery, review_share=0).result.metric("yield").value == Decimal("0.5")
    assert amend(cast, delivery, review_share=1).inputs.review.stage == "to_draw"
    metric = review_build.reviewed(cast, delivery).result.metric("yield")
    assert (metric.value, metric.low) == (Decimal("0.75"), None)
    assert first < set(delivery.review_items.values_list("pk", "episode", "state"))
    assert delivery.review_items.filter(asks_usable=True).count() == 24


def test_the_queue_hides_the_vendors_label_and_keeps_what_was_typed(cast, web, api):
    delivery = review_build.delivered(cast, episodes=3, review_share=1, label_share=1)
    client, url = web(cast.reviewer), reverse("review_queue", args=[delivery.pk])
    assert "Draw the sample for review of pilot 1 from Arcline Robotics" in client.get("/").text
    client.post(reverse("review_draw", args=[delivery.pk]))
    assert "Review the sample of pilot 1 from Arcline Robotics" in client.get("/").text
    shown = client.get(url)
    item = shown.context["item"]
    assert {shown.text.count(task) for task in TASKS} == {2}
    queued = api(cast.reviewer).get(reverse("api:review_queue", args=[delivery.pk])).json()
    assert queued == {
        "task": "",
        "key": item.key,
        "episode": item.episode_id,
        "asks_usable": True,
        "asks_label": True,
        "labels": [*TASKS, "None of these"],
        "questions": [each.question for each in delivery.plan.requirements if each.question],
    }

    refused = client.post(url, {"item": item.key, "usable": "unsafe", "note": "Hit the lamp"})
    assert refused.context["form"].errors == {"label": ["Give this episode its label."]}
    assert (refused.context["item"], "Hit the lamp" in refused.text) == (item, True)
    given = {"item": item.key, "usable": "unsafe", "label": TASKS[0]}
    assert client.post(url, given | {"label": "fly"}).context["form"].errors == {
        "label": ["Choose one of the labels on offer."]
    }
    client.post(url, given)
    assert "You have already given your verdict" in client.post(url, given, follow=True).text
    with pytest.raises(StaleEdit, match="before your verdict arrived"):
        review_verdicts.give(
            actor=cast.lead, delivery=delivery, key=item.key, answer=review_build.answer(item)
        )

    review_build.work(cast.reviewer, delivery)
    assert delivery.result.metric("yield").verdict == "fail"
    ruling = reverse("review_ruling", args=[delivery.pk])
    correction = given | {"usable": "usable", "reason": "A slip", "correcting": "on"}
    assert client.post(ruling, correction).status_code == 403
    assert web(cast.lead).post(ruling, correction).status_code == 302
    assert build.settled(delivery).result.metric("yield").value == 1
    assert delivery.tally.losses == ()


def test_the_sample_is_labelled_elsewhere_and_imported_all_or_nothing(cast, web, api):
    delivery = review_build.drawn(cast, review_build.delivered(cast, episodes=8))
    exported = web(cast.reviewer).get(reverse("review_export", args=[delivery.pk])).getvalue()
    rows = list(csv.DictReader(io.StringIO(exported.decode("utf-8-sig"))))
    assert sorted((row["asked"], row["labels"]) for row in rows) == [
        *[("usable", "")] * 2,
        *[("usable and audit_label", " | ".join([*TASKS, "None of these"]))] * 2,
    ]
    names = [row["episode_id"] for row in sorted(rows, key=lambda row: row["asked"])]
    right = {name: TASKS[int(name[3:]) % 3].upper() for name in names}

    def send(*lines):
        file = review_build.sheet("Episode;Usable;Reason;Audit label", lines)
        url = reverse("api:review_audits", args=[delivery.pk])
        return api(cast.reviewer).post(url, {"file": file}, format="multipart")

    for lines, words in (
        ([f"{names[0]};yes;;", "ep_99;yes;;"], "ep_99 is not an episode of the sample."),
        ([f"{names[0]};yes;;", f"{names[0]};no;;"], "is also in row 2."),
        ([f"{names[0]};yes;;", f"{names[2]};yes;;"], "Give this episode its label."),
        ([f"{names[0]};;;"], "No row gives a verdict"),
    ):
        refused = send(*lines)
        assert (refused.status_code, words in refused.text) == (400, True)
    assert not review_queue.settled(delivery).exists()

    assert send(f"{names[0]};no;Too dark;", f"{names[1]};;;").json() == {"added": 1}
    assert review_queue.settled(delivery).get().verdicts.get().answer == ReviewAnswer(
        usable=False, reason="other", note="Too dark"
    )
    client, url = web(cast.reviewer), reverse("review_import", args=[delivery.pk])
    file = review_build.sheet("episode_id,usable,label", [f"{n},yes,{right[n]}" for n in names])
    preview = client.post(url, {"file": file})
    assert "3 verdicts will be added." in preview.text
    client.post(url, {"ticket": preview.context["sheet"].ticket, "confirm": ""})
    assert build.settled(delivery).result.metric("yield").value == Decimal("0.75")
    assert delivery.inputs.labels == Count(hits=2, total=2)


def test_no_sample_is_drawn_before_there_is_something_to_draw_from(cast):
    delivery = build.planned(cast, build.offer(cast), review_share="0.1")
    with pytest.raises(DomainError, match="no episodes yet"):
        review_draws.draw(actor=cast.lead, delivery=delivery)
    build.reported(cast, delivery, 0, 4)
    with pytest.raises(DomainError, match="No episode has passed the checks"):
        review_draws.draw(actor=cast.lead, delivery=delivery)
    assert (delivery.verdict, delivery.inputs.pending) == ("fail", ())
    assert not ReviewItem.objects.exists()


def test_no_page_or_total_tells_a_reviewer_a_label_before_they_have_audited(cast, web, api):
    delivery = review_build.delivered(cast, episodes=2, label_share="0.5", review={"passes": 2})
    episode, root = delivery.episodes.first(), delivery.get_absolute_url()

    def tells(person):
        client, token = web(person), api(person)
        paths = (f"{root}episodes/", f"{root}breakdown/", episode.get_absolute_url())
        texts = [client.get(path).text for path in paths]
        texts += [token.get(f"/api/v1{path}").text for path in (root, paths[0], paths[2])]
        found = token.get(f"/api/v1{paths[0]}", {"task": episode.task}).json()["results"]
        return {bool(found), *(episode.task in text for text in texts)}

    assert (tells(cast.reviewer), tells(cast.viewer)) == ({False}, {True})
    blind = review_build.drawn(cast, delivery).review_items.get(asks_label=True)
    evidence.overrule(actor=cast.lead, episode=blind.episode, usable=False, reason="In the report")
    assert tells(cast.reviewer) == {False}
    [reported] = vendor_report.rejections(delivery)
    assert blind.episode.task not in str(reported)
    review_build.work(cast.reviewer, delivery)
    assert (tells(cast.reviewer), tells(cast.lead)) == ({True}, {False})

    web(cast.lead).post(reverse("review_abstain", args=[delivery.pk]))
    assert tells(cast.lead) == {True}
    assert not review_queue.waiting(cast.lead, delivery).filter(asks_label=True).exists()
    answer = review_build.answer(blind)
    with pytest.raises(DomainError, match="somebody else must audit"):
        review_verdicts.give(actor=cast.lead, delivery=delivery, key=blind.key, answer=answer)
