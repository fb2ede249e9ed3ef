"""What holds after every step of a random sequence of actions. The seed is in the test's name."""

import io
import random
from contextlib import suppress
from decimal import Decimal

import pytest
from django.urls import reverse

from core.errors import DomainError
from pilots import record
from pilots.rules.record import faults
from pilots.services import batches, evidence, plans
from tests.inspection import deliveries
from tests.inspection.pauses import paused
from tests.pilots import build, review_build

METRICS = ["yield", "label_accuracy", "policy_delta", "loader_days"]
MICROSECONDS = Decimal("0.00001")


class Actions:
    def __init__(self, cast, seed):
        self.cast, self.random = cast, random.Random(seed)
        self.pilot = build.planned(cast, build.offer(cast), **self.choices())
        # The draws follow from it.
        self.pilot.seed = f"{seed:032}"
        self.pilot.save()
        self.sent = 0

    def choices(self):
        pick, some = self.random.choice, self.random.sample
        limits = {
            "usable_yield": pick(["0.5", "0.7", "0.85", "0.95"]),
            "waived": some(METRICS, pick([0, 1, 2])),
            "demand_confidence": some(METRICS[:3], pick([0, 1])),
        }
        return {
            "thresholds": limits,
            "review_share": pick(["0", "0.3", "1"]),
            "label_share": pick(["0", "0.3"]),
        }

    def amend(self):
        plan = type(self.pilot.plan).parse(self.pilot.planned | self.choices())
        change = {"revision": self.pilot.revision, "reason": "Agreed", "plan": plan}
        plans.amend(actor=self.cast.lead, delivery=self.pilot, **change)

    def add_rows(self):
        states = ["yes,"] * 12 + ["no,blur", "no,", ","]
        rows = [
            f"ep_{n},{self.random.randint(5, 900)},{self.random.choice(states)},task {n % 3}"
            for n in range(max(self.sent - 2, 0), self.sent + 12)
        ]
        self.sent += 12
        build.from_rows(self.cast, self.pilot, rows)

    def draw(self):
        review_build.drawn(self.cast, self.pilot)

    def review(self):
        answers = [{}, {}, {}, {"usable": False}, {"label": "None of these"}]
        choice = random.Random(self.random.random()).choice
        most = self.random.choice([2, 100, 100])
        review_build.work(self.cast.reviewer, self.pilot, lambda _: choice(answers), most=most)

    def overrule(self):
        episode = self.random.choice(list(self.pilot.episodes.all()))
        usable = episode.outcome != "usable"
        evidence.overrule(actor=self.cast.lead, episode=episode, usable=usable, reason="Seen")
        episode.refresh_from_db()
        assert episode.outcome == ("usable" if usable else "rejected")

    def add_evidence(self):
        build.with_evidence(self.cast, self.pilot, self.random.choice([100, 150]))

    def waive(self):
        build.waive_all(self.cast, self.pilot)

    def act(self, action):
        """A refusal is a step like any other."""
        with suppress(DomainError):
            action()
        build.settled(self.pilot)


def check(pilot, client):
    reply = client.get(reverse("api:delivery", args=[pilot.pk])).json()
    cards = {each["key"]: each["verdict"] for each in reply["result"]["metrics"]}
    rows = {each["key"]: each for each in reply["requirement_results"]}
    shown_failing = "fail" in cards.values() or any(each["fails"] for each in rows.values())
    assert (reply["verdict"] == "fail") == shown_failing
    if reply["verdict"] == "pass":
        assert set(cards.values()) <= {"pass", "waived"}
        assert not pilot.is_in_review
    for key, card in (("usable_yield", "yield"), ("label_accuracy", "label_accuracy")):
        assert key not in rows or (rows[key]["outcome"] == "missed") == (cards[card] == "fail")
    if pilot.usable_hours is not None:
        assert abs(pilot.usable_hours + pilot.tally.lost_hours - pilot.hours) < MICROSECONDS
    section = record.section(pilot.purchase)
    assert (section.attempts[0].result.verdict, faults(section)) == (reply["verdict"], [])


@pytest.mark.parametrize("seed", range(8))
def test_the_verdict_follows_what_is_shown_and_the_hours_add_up(cast, api, seed):
    actions, client = Actions(cast, seed), api(cast.lead)
    actions.add_rows()
    others = [actions.amend, actions.add_rows, actions.add_evidence, actions.waive]
    possible = [*others, *[actions.draw, actions.review, actions.overrule] * 2]
    for action in actions.random.choices(possible, k=16):
        actions.act(action)
        check(actions.pilot, client)


@pytest.mark.parametrize("seed", range(2))
def test_an_unreadable_or_repeated_batch_changes_no_measurement(cast, api, tmp_path, seed):
    actions, client = Actions(cast, seed), api(cast.lead)
    pilot = actions.pilot
    changes = {"max_pause_s": Decimal(1), "failed_attempts": "unwanted", "must_run": ("structure",)}
    plan = pilot.plan.model_copy(update=changes)
    plans.amend(actor=cast.lead, delivery=pilot, revision=1, reason="Agreed", plan=plan)
    spoilt = {1: paused(60, 150), 0: actions.random.choice(["nan", "gap"])}

    def send(name, episodes):
        def labels(number):
            return {"success": number != 2}

        options = {"episodes": episodes, "faults": spoilt, "labels": labels, "frames": 240}
        folder = deliveries.delivery(tmp_path / name, cameras=(), **options)
        build.upload(cast, pilot, deliveries.zipped(folder))

    def send_text():
        batch = batches.start_upload(actor=cast.lead, delivery=pilot, name="notes.zip", size=5)
        batches.receive(actor=cast.lead, batch=batch, offset=0, content=io.BytesIO(b"notes"))

    def send_part_again():
        send(f"again-{pilot.batches.count()}", 2)

    def figures():
        published = pilot.offer.measurements.order_by("requirement").values()
        return pilot.result, pilot.measured, pilot.tally.losses, list(published)

    actions.act(lambda: send("first", 5))
    assert {"idle", "success"} < {loss.cause for loss in pilot.tally.losses}
    idle = [send_text, send_part_again]
    sequence = [*idle, actions.overrule, actions.waive, actions.add_evidence]
    for action in actions.random.sample(sequence, len(sequence)):
        before = figures()
        actions.act(action)
        check(pilot, client)
        assert action not in idle or figures() == before
