"""Coverage, audio, streams, reviewers' questions and unclear consent, from spec to report."""

import csv
import io
import json

import pyarrow.parquet as pq
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from core.errors import DomainError
from core.services import sheet_files
from inspection.synthetic import write_video
from pilots import record
from pilots.rules import tables
from pilots.rules.review_plan import ReviewAnswer
from pilots.selectors import review_quality, review_queue
from pilots.services import batches, lots, plans, review_verdicts
from procurement.selectors import comparison
from procurement.services import specs
from tests.inspection import deliveries
from tests.inspection.test_completeness import add_sound
from tests.pilots import build, review_build

BYSTANDER = "Is anybody other than the operator in view?"
READABLE = "Can you read a screen, a document or a card?"
NEITHER = {BYSTANDER: "no", READABLE: "no"}


def amended(cast, purchase, key, **changes):
    purchase.refresh_from_db()
    draft = purchase.spec_draft
    content = draft.document.to_json()
    for section in content["sections"]:
        for item in section["requirements"]:
            item |= changes if item["key"] == key else {}
    spec = type(draft.document).parse(content)
    draft = specs.save_draft(actor=cast.lead, purchase=purchase, spec=spec, revision=draft.revision)
    specs.publish(actor=cast.lead, purchase=purchase, revision=draft.revision, reason="Needed")
    purchase.refresh_from_db()


def with_sheet(cast, delivery, heading, rows):
    file = review_build.sheet(f"episode_id,duration_s,usable,{heading}", rows)
    found = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batches.add_sheet(actor=cast.lead, delivery=delivery, episodes=found, file=file)
    return build.settled(delivery)


def measured(delivery):
    return {each.requirement.key: each for each in build.settled(delivery).measured}


def traced(offer, key):
    offer.refresh_from_db()
    return comparison.traced_requirements(offer.purchase, [offer], keys=[key]).rows[0].traces[0]


@pytest.mark.parametrize(
    ("sites", "verdict"), [("ABC", "pass"), ("ABB", "fail"), ("AB-", "incomplete")]
)
def test_required_coverage_decides_the_pilot(cast, sites, verdict):
    offer = build.offer(cast)
    amended(cast, offer.purchase, "distinct_sites", level="required")
    rows = [f"ep_{n},600,yes,{sites[n % 3]}" for n in range(30)] + ["lost,600,no,D"]
    pilot = build.with_evidence(cast, with_sheet(cast, build.planned(cast, offer), "site", rows))

    assert pilot.verdict == verdict
    assert measured(pilot)["distinct_operators"].meets_limit is None
    if verdict == "incomplete":
        assert pilot.result.reasons == (
            "Sites cannot be judged. The site is not named in 10 of 30 usable episodes.",
        )


def test_the_comparison_takes_coverage_over_the_lots_that_were_not_sent_back(cast):
    offer = build.offer(cast)
    build.contract(offer)
    for site in "ABC":
        lot = lots.open_lot(actor=cast.lead, offer=offer)
        with_sheet(cast, lot, "site", [f"{site}1,600,yes,{site}"])

    assert measured(lot)["distinct_sites"].value == 1
    assert traced(offer, "distinct_sites").lots.value == 3
    lots.decide(actor=cast.lead, lot=lot, accept=False, reason="Too small")
    assert traced(offer, "distinct_sites").lots.value == 2


def test_audio_and_an_inertial_stream_are_found_in_the_delivery(cast, tmp_path):
    offer = build.offer(cast)
    amended(cast, offer.purchase, "streams", options=["Actions", "Inertial"])
    plain = measured(build.inspected(cast, build.planned(cast, offer), episodes=2))
    assert (plain["audio_share"].meets_limit, plain["streams"].note) == (True, "Missing: Inertial.")

    folder = deliveries.delivery(tmp_path / "batch", episodes=2, cameras=())
    add_columns(folder, "observation.imu", "observation.audio")
    build.upload(cast, pilot := build.planned(cast, offer), deliveries.zipped(folder))
    found = measured(pilot)
    assert (found["audio_share"].value, found["streams"].meets_limit) == (100, True)
    assert "audio_share" in [each.key for each in pilot.inputs.breaches]


def test_a_clips_sound_track_breaches_no_audio(cast, tmp_path):
    for number in range(2):
        pictures = deliveries.take(number, frames=30).pictures["front"]
        write_video(tmp_path / f"batch/take_{number}.mp4", pictures, 30)
    add_sound(tmp_path / "batch/take_1.mp4")

    pilot = build.planned(cast, build.offer(cast))
    build.upload(cast, pilot, deliveries.zipped(tmp_path / "batch"))

    found = measured(pilot)["audio_share"]
    assert (found.value, found.meets_limit) == (50, False)


def add_columns(folder, *names):
    info = json.loads((folder / "meta/info.json").read_text())
    for name in names:
        info["features"][name] = {"dtype": "float32", "shape": [1]}
        for path in folder.glob("data/*/*.parquet"):
            table = pq.read_table(path)
            pq.write_table(table.append_column(name, table["timestamp"]), path)
    (folder / "meta/info.json").write_text(json.dumps(info))


def test_answers_reach_the_results_the_comparison_the_record_and_the_api(cast, web, api):
    pilot = review_build.drawn(cast, review_build.delivered(cast))
    seen = {"questions": NEITHER | {BYSTANDER: "yes"}}
    review_build.work(cast.reviewer, pilot, lambda episode: seen, most=2)
    assert "review_bystanders" not in measured(pilot)
    yes = sum(item.asks_usable for item in review_queue.settled(pilot))
    review_build.work(cast.reviewer, pilot, lambda episode: {"questions": NEITHER})

    found = measured(pilot)
    people, screens = found["review_bystanders"], found["review_readable"]
    assert (people.value, people.meets_limit, pilot.verdict) == (5 * yes, False, "fail")
    assert (screens.figure, screens.interval, screens.meets_limit) == ("0%", "0 to 16.1%", True)
    assert screens.note.endswith("The 95% interval reaches past the limit.")
    assert traced(pilot.offer, "review_readable").pilot.interval == "0 to 16.11%"
    assert screens in record.section(pilot.purchase).attempts[0].measured
    assert (
        screens.to_json()
        in api(cast.lead).get(f"/api/v1/deliveries/{pilot.pk}/").json()["measured"]
    )
    assert "0 to 16.1%" in web(cast.lead).get(pilot.get_absolute_url()).text


def test_the_page_needs_every_answer_and_keeps_what_was_given(cast, web):
    pilot = review_build.drawn(cast, review_build.delivered(cast, label_share=0))
    item, url = (
        review_queue.next_item(cast.reviewer, pilot),
        f"/deliveries/{pilot.pk}/review/queue/",
    )
    sent = {"item": item.key, "usable": "usable", "asked": list(NEITHER), "question_0": "unclear"}

    reply = web(cast.reviewer).post(url, sent)
    assert reply.context["form"].errors == {"question_1": ["Choose yes, no or cannot tell."]}
    assert reply.context["questions"][0]["field"].data == "unclear"
    web(cast.reviewer).post(url, sent | {"question_1": "no"})
    assert item.verdicts.get().answer.questions == {BYSTANDER: "unclear", READABLE: "no"}


def test_the_api_lists_the_questions_and_a_verdict_without_answers_proves_nothing(cast, api):
    pilot = review_build.drawn(cast, review_build.delivered(cast, label_share=0))
    client, url = api(cast.reviewer), f"/api/v1/deliveries/{pilot.pk}/review/queue/"
    item = client.get(url).json()
    answer = {"usable": True, "questions": dict.fromkeys(item["questions"], "no")}
    assert (
        client.post(url, {"key": item["key"], "answer": answer}).json()["answer"]["questions"]
        == NEITHER
    )

    review_build.work(cast.reviewer, pilot)
    found = measured(pilot)["review_bystanders"]
    assert (found.meets_limit, found.note) == (
        None,
        "Yes for 0 of 20 reviewed episodes, and no clear answer for 19.",
    )


def test_the_exported_sample_has_a_column_for_each_question(cast, api):
    pilot = review_build.drawn(cast, review_build.delivered(cast, label_share=0))
    exported = review_verdicts.sample_sheet(cast.reviewer, pilot).decode("utf-8-sig")
    rows, filled = list(csv.DictReader(io.StringIO(exported))), io.StringIO()
    writer = csv.DictWriter(filled, list(rows[0]))
    writer.writeheader()
    writer.writerows(
        row | {"usable": "yes", BYSTANDER: "No", READABLE: "Cannot tell"} for row in rows
    )
    file = SimpleUploadedFile("sample.csv", filled.getvalue().encode())

    url = f"/api/v1/deliveries/{pilot.pk}/review/audits/"
    assert api(cast.reviewer).post(url, {"file": file}, format="multipart").json() == {"added": 20}
    found = measured(pilot)
    assert [found[key].meets_limit for key in ("review_bystanders", "review_readable")] == [
        True,
        None,
    ]


def test_different_answers_are_a_dispute_and_gold_is_not_marked_on_them(cast):
    options = {"passes": 2, "gold_share": "0.5"}
    pilot = review_build.delivered(cast, episodes=8, label_share=0, review=options)
    review_build.drawn(cast, review_build.with_gold(cast, pilot, ["ep_0,yes,"]))
    gold = pilot.review_items.get(kind="gold")
    answer = ReviewAnswer(usable=True, questions=NEITHER)
    assert review_queue.questions_to_ask(gold, pilot.plan) == list(NEITHER)
    review_verdicts.give(actor=cast.reviewer, delivery=pilot, key=gold.key, answer=answer)
    assert review_quality.reviewers(pilot)[0].gold.share == 1

    review_build.work(cast.reviewer, pilot, lambda episode: {"questions": NEITHER})
    other = {"questions": NEITHER | {READABLE: "yes"}}
    review_build.work(review_build.second_reviewer(pilot), pilot, lambda episode: other)
    disputes = list(review_queue.disputes(cast.lead, pilot))
    assert len(disputes) == 4
    for item in disputes:
        review_verdicts.adjudicate(
            actor=cast.lead, delivery=pilot, key=item.key, answer=answer, reason="Too blurred"
        )
    assert measured(pilot)["review_readable"].meets_limit is True


def test_a_reworded_question_inherits_no_answers(cast):
    pilot = review_build.drawn(cast, review_build.delivered(cast, label_share=0))
    review_build.work(cast.reviewer, pilot, lambda episode: {"questions": NEITHER}, most=19)
    amended(cast, pilot.purchase, "review_bystanders", question="Is the operator alone?")
    assert pilot.is_stale
    plans.amend(actor=cast.lead, delivery=pilot, revision=pilot.revision, reason="Follows the spec")

    with pytest.raises(DomainError, match="The plan does not ask “Is anybody"):
        review_build.work(cast.reviewer, pilot, lambda episode: {"questions": NEITHER})
    review_build.work(cast.reviewer, pilot, lambda episode: {"questions": {READABLE: "no"}})
    found = measured(pilot)
    assert [found[key].value for key in ("review_bystanders", "review_readable")] == [None, 0]


def test_unclear_consent_is_quoted_for_a_person_to_settle(cast, web):
    pilot = build.planned(cast, build.offer(cast), pipeline_gates=True)
    with_sheet(cast, pilot, "consent", ["a,60,yes,signed", "b,60,yes,<b>verbal</b>"])

    def consent():
        conditions = build.settled(pilot).pipeline_gates[0].conditions
        return next(each.holds for each in conditions if each.key == "consent")

    page = web(cast.lead).get(f"/deliveries/{pilot.pk}/pipeline/").text
    assert "It is unclear for 1 of 2 episodes, such as “&lt;b&gt;verbal&lt;/b&gt;”." in page
    assert consent() is None
    url = reverse("delivery_finding", args=[pilot.pk, "consent"])
    assert url in page
    web(cast.lead).post(url, {"holds": "yes", "note": "I read the form", "revision": 0})
    assert consent() is True
