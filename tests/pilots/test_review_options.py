"""What a plan can switch on: passes, routing, gold items, calibration and the rubric."""

import json
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from core import canonical
from core.errors import DomainError, StaleEdit
from core.models import Entry
from pilots.models import ReviewItem, ReviewVerdict
from pilots.rules.review_plan import ClassRule, ReviewAnswer, ReviewPlan
from pilots.selectors import review, review_quality, review_queue
from pilots.services import review_calibration, review_draws, review_setup, review_verdicts
from sheets import SheetError
from tests.pilots import build, review_build
from tests.pilots.review_build import TASKS

SECRET = {"usable": False, "reason": "wrong_scene", "note": "A zebra crossed the bench"}
PAGES = ("review", "review_quality", "review_queue", "review_ruling", "review_export", "delivery")
ENDPOINTS = ("review", "review_quality", "review_queue", "review_disputes", "review_settled")


def all_they_can_read(person, delivery, web, api):
    client, token = web(person), api(person)
    replies = [client.get(reverse(name, args=[delivery.pk]), follow=True) for name in PAGES]
    replies += [
        token.get(reverse(f"api:{name}", args=[delivery.pk]))
        for name in (*ENDPOINTS, "review_rounds", "review_sample", "episodes", "delivery")
    ]
    replies.append(client.get(reverse("activity", args=[delivery.purchase.pk])))
    for item in delivery.review_items.all():
        replies.append(client.get(item.episode.get_absolute_url()))
        ruling = reverse("review_ruling", args=[delivery.pk])
        replies.append(client.get(ruling, {"item": item.key}, follow=True))
    chain = [entry.text for entry in Entry.objects.all()]
    return " ".join([*(reply.getvalue().decode() for reply in replies), *chain])


def test_a_verdict_is_sealed_until_its_disagreement_is_ruled_on(cast, web, api):
    delivery = review_build.delivered(cast, episodes=2, label_share=0, review={"passes": 2})
    second = review_build.second_reviewer(review_build.drawn(cast, delivery))
    [item] = review_build.work(cast.reviewer, delivery, lambda episode: SECRET)
    readable = all_they_can_read(second, delivery, web, api)
    assert ("zebra" in readable, "wrong_scene" in json.dumps(delivery.computed)) == (False, False)
    assert delivery.episodes.exclude(rejected_in_review="").count() == 0

    review_build.work(second, delivery)
    assert delivery.review_items.get().state == "disputed"
    assert "zebra" not in all_they_can_read(second, delivery, web, api)
    assert "The review has not finished." in delivery.result.reasons
    ruling = {"key": item.key, "answer": ReviewAnswer(**SECRET), "reason": "The cell is not ours"}
    with pytest.raises(PermissionDenied, match="somebody else must rule"):
        review_verdicts.adjudicate(actor=second, delivery=delivery, **ruling)

    lead, url = web(cast.lead), reverse("review_ruling", args=[delivery.pk])
    assert "A zebra crossed the bench" in lead.get(url).text
    form = {"item": item.key, "usable": "wrong_scene", "reason": "Not ours", "rule": "No animals."}
    lead.post(url, form)
    with pytest.raises(StaleEdit, match="settled before your ruling"):
        review_verdicts.adjudicate(actor=cast.lead, delivery=delivery, **ruling)
    assert build.settled(delivery).result.metric("yield").value == 0
    rubric = delivery.purchase.review_rubrics.get()
    assert (rubric.version, rubric.guidance.endswith("\n\nNo animals.")) == (2, True)

    [opened] = api(second).get(reverse("api:review_settled", args=[delivery.pk])).json()["results"]
    first = opened["verdicts"][0]
    assert (first["answer"]["note"], first["rubric_version"]) == (SECRET["note"], 1)
    sealed = canonical.commitment({"item": item.key, "answer": first["answer"]}, first["salt"])
    assert sealed in Entry.objects.filter(action="review.verdict_given").order_by("pk")[0].text
    assert review.gate_conditions(delivery)["review"] == [
        ("Nothing waits for review or adjudication", True),
        ("Reviewers agree on at least 90% of each class (not so: all classes together)", False),
    ]


def test_a_lead_rules_on_their_own_disagreement_only_when_nobody_else_can(cast):
    delivery = review_build.delivered(cast, episodes=2, review={"passes": 2})
    review_build.reviewed(cast, delivery, lambda episode: SECRET)
    review_build.work(cast.lead, delivery)
    assert review_queue.disputes(cast.lead, delivery).count() == 1
    assert review_queue.disputes(cast.reviewer, delivery).count() == 0
    second = review_build.second_reviewer(delivery)
    assert review_queue.disputes(cast.lead, delivery).count() == 0
    assert review_queue.disputes(second, delivery).count() == 1


def test_routed_episodes_count_by_their_own_verdicts_and_stay_out_of_the_estimate(cast, web):
    delivery = review_build.delivered(cast, review_share="0.25", label_share=0)
    client, url = web(cast.lead), reverse("review_options", args=[delivery.pk])
    form = {k: v for k, v in client.get(url).context["form"].initial.items() if v is not False}
    form |= {"routing": "on", "rare_below": "5", "reason": "We have a model", "expected_0": "50"}
    assert client.post(url, form).context["form"].errors == {
        "name_0": ["Name the class, or empty its row."]
    }
    client.post(url, form | {"name_0": "Pick"})
    assert build.settled(delivery).plan.review == ReviewPlan(
        routing=True, rare_below="0.05", classes=[ClassRule(name="Pick", expected="0.5")]
    )
    with pytest.raises(DomainError, match="Import them before the draw"):
        review_draws.draw(actor=cast.lead, delivery=delivery)

    routed = ["ep_0,pick,99%,failed", "ep_1,pick,99%,contact", "ep_2,pick,40%,", "ep_3,fold,99%,"]
    rest = [f"ep_{n},pick,99%,{'static' if n < 20 else ''}" for n in range(5, 40)]
    review_build.drawn(cast, review_build.pre_labelled(cast, delivery, routed + rest))
    items = delivery.review_items.exclude(cause="").order_by("episode")
    assert list(items.values_list("episode__name", "cause", "passes")) == [
        ("ep_0", "dangerous", 2),
        ("ep_1", "contact", 1),
        ("ep_2", "unsure", 1),
        ("ep_3", "rare", 1),
        ("ep_4", "unlabelled", 1),
    ]
    for person in (cast.reviewer, cast.lead):
        review_build.work(person, delivery, lambda episode: episode.index < 4 and SECRET)
    assert delivery.result.metric("yield").value == Decimal("0.9")
    pools = delivery.inputs.review.pools
    assert sorted((pool.episodes, pool.drawn) for pool in pools) == [(15, 1), (20, 5)]
    assert review.gate_conditions(delivery)["pre_label"] == [
        ("Pre-labels are imported", True),
        ("“Pick” is within 10 points of 50% of the pre-labels (it is 97.4%)", False),
    ]


def test_a_recordings_own_label_is_audited_and_a_warning_routes_it(cast, web):
    options = {"review": {"route_warnings": True}, "enforced": ["structure"], "label_share": 1}
    delivery = build.planned(cast, build.offer(cast), **options)
    labels = [{"label": "grasp", "scene": "Dock"}, {"label": "7"}, {}]
    build.inspected(cast, delivery, episodes=3, faults={1: "black"}, labels=labels.__getitem__)
    items = review_build.drawn(cast, delivery).review_items.order_by("episode__index")
    assert list(items.values_list("vendor_label", "cause", "asks_usable")) == [
        ("grasp", "", False),
        ("7", "warning", True),
        ("Put the block in the tray", "", False),
    ]
    page = web(cast.reviewer).get(items[0].episode.get_absolute_url()).text
    assert ("<dt>Scene</dt><dd>Dock</dd>" in page, "grasp" in page) == (True, False)


def test_gold_items_come_unmarked_and_measure_the_reviewer_but_no_metric(cast, web, api):
    options = {"gold_share": "0.5"}
    delivery = review_build.delivered(cast, review_share=1, label_share=0, review=options)
    review_build.with_gold(cast, delivery, ["ep_0,yes,", "ep_1,no,", f"ep_2,yes,{TASKS[2]}"])
    with pytest.raises(SheetError, match="gold item already"):
        review_build.with_gold(cast, delivery, ["ep_0,no,"])
    review_build.drawn(cast, delivery)
    assert not review_queue.waiting(cast.lead, delivery, "gold").exists()

    seen = review_build.work(cast.reviewer, delivery, most=39)
    assert sum(item.kind == "gold" for item in seen) == 3
    quality = reverse("api:review_quality", args=[delivery.pk])
    assert api(cast.reviewer).get(quality).json()["reviewers"] == []
    review_build.work(cast.reviewer, delivery)
    assert delivery.result.metric("yield").value == 1
    assert api(cast.reviewer).get(quality).json()["reviewers"] == [
        {
            "person": cast.reviewer.pk,
            "verdicts": 43,
            "gold": {"stretches": [{"hits": 2, "total": 3}]},
            "weight": "0.600",
            "drifts": False,
        }
    ]
    assert review.gate_conditions(delivery)["review"][1] == (
        "Each reviewer is right on at least 90% of gold items (not so: Reviewer)",
        False,
    )
    page = web(cast.viewer).get(reverse("review_quality", args=[delivery.pk]))
    assert "Reviewer is the most accurate on gold items" in page.text


def test_a_calibration_round_comes_first_is_sealed_until_it_closes_and_changes_no_metric(
    cast, web, api
):
    delivery = review_build.delivered(cast, episodes=6)
    with pytest.raises(DomainError, match="Draw the sample first"):
        review_calibration.call(actor=cast.lead, delivery=delivery)
    review_build.drawn(cast, delivery)
    with pytest.raises(DomainError, match="free for a round: 3"):
        review_calibration.call(actor=cast.lead, delivery=delivery, episodes=4)
    url = reverse("review_quality", args=[delivery.pk])
    web(cast.lead).post(url, {"episodes": 2})

    seen = review_build.work(cast.reviewer, delivery, lambda episode: SECRET, most=2)
    assert [item.kind for item in seen] == ["calibration"] * 2
    assert "zebra" not in all_they_can_read(cast.lead, delivery, web, api)
    assert "Calibration round 1 is waiting for Lead." in web(cast.viewer).get(url).text
    review_build.work(cast.lead, delivery, lambda episode: episode == seen[0].episode and SECRET)
    shown = web(cast.reviewer).get(url)
    [(_, row)] = shown.context["closed"]
    assert (row.usable.raw, row.label.raw, "zebra" in shown.text) == (Decimal("0.5"), 1, True)
    assert delivery.result.metric("yield").value == 1
    assert review_quality.by_class(delivery) == []

    rounds = reverse("api:review_rounds", args=[delivery.pk])
    assert api(cast.lead).post(rounds, {"episodes": 1}, format="json").status_code == 201
    api(cast.lead).post(reverse("api:review_round_closing", args=[delivery.pk]))
    assert review_queue.next_item(cast.reviewer, delivery) is None
    assert [len(each["items"]) for each in api(cast.viewer).get(rounds).json()["results"]] == [2, 1]


def test_agreement_is_by_class_and_a_later_calibration_round_reopens_the_gate(cast):
    rules = [{"name": name, "passes": 2} for name in TASKS[:2]]
    delivery = review_build.delivered(
        cast,
        episodes=30,
        review_share=1,
        label_share=0,
        review={"classes": rules},
        pipeline_gates=True,
    )
    review_build.reviewed(cast, delivery)
    review_build.work(cast.lead, delivery, lambda episode: episode.index in (0, 3) and SECRET)
    for item in list(review_queue.disputes(cast.lead, delivery)):
        ruling = {"key": item.key, "answer": ReviewAnswer(usable=True), "reason": "It is fine"}
        review_verdicts.adjudicate(actor=cast.lead, delivery=delivery, **ruling)
    assert [(r.name, r.usable.raw, r.standing) for r in review_quality.by_class(delivery)] == [
        ("", Decimal("0.9"), "meets"),
        (TASKS[0], Decimal("0.8"), "below"),
        (TASKS[1], 1, "meets"),
    ]
    assert [breach.key for breach in delivery.inputs.breaches] == ["pipeline-review"]

    review_calibration.call(actor=cast.lead, delivery=delivery)
    for person in (cast.reviewer, cast.lead):
        review_build.work(person, delivery)
    assert delivery.inputs.breaches == ()


def test_the_rubrics_classes_are_the_labels_on_offer_and_each_verdict_keeps_its_version(cast, web):
    delivery = review_build.delivered(cast, episodes=3, review_share=0, label_share=1)
    review_build.work(cast.reviewer, review_build.drawn(cast, delivery), most=1)
    client, url = web(cast.lead), reverse("review_rubric", args=[delivery.pk])
    form = {"version": 1, "guidance": "Be strict.", "classes": "Pick\r\npick\r\n", "reason": "Ours"}
    client.post(url, form)
    assert client.post(url, form).status_code == 302
    assert "changed elsewhere" in client.post(url, form | {"guidance": "Be kind."}).text
    with pytest.raises(DomainError, match="Nothing in the rubric has changed"):
        review_setup.amend_rubric(
            actor=cast.lead, delivery=delivery, **form | {"version": 2, "classes": ["pick"]}
        )
    queue = client.get(reverse("review_queue", args=[delivery.pk]))
    assert (queue.context["labels"], "Be strict." in queue.text) == (
        ["pick", "None of these"],
        True,
    )
    review_build.work(cast.reviewer, delivery, lambda episode: {"label": "pick"})
    assert list(ReviewVerdict.objects.values_list("rubric_version", flat=True)) == [1, 2, 2]
    assert (delivery.inputs.labels.hits, delivery.inputs.labels.total) == (1, 3)
    assert not ReviewItem.objects.filter(asks_usable=True).exists()
    assert review.gate_conditions(delivery)["delivery"] == [
        (f"Every audited label is a class of the rubric (not so: {', '.join(TASKS)})", False)
    ]
