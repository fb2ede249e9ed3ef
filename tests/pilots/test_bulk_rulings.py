import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.errors import DomainError
from core.models import Entry
from inspection.synthetic import write_lerobot
from pilots import record
from pilots.models import Ruling
from pilots.selectors import rulings
from pilots.services import bulk_rulings, evidence, lots, results
from tests.inspection import deliveries
from tests.inspection.test_copies import long, noisy
from tests.pilots import build, review_build
from tests.pilots.test_lots import awarded


@pytest.fixture
def pilot(cast):
    """Six usable episodes, then four rejected ones."""
    return build.reported(cast, build.planned(cast, build.offer(cast)), 6, 4)


def keys(delivery):
    return list(delivery.episodes.values_list("pk", flat=True))


def outcomes(delivery):
    return "".join(each.outcome[0] for each in delivery.episodes.all())


def rule(actor, delivery, selected, *, usable=False, reason="The tote is out of view"):
    return bulk_rulings.overrule_many(
        actor=actor,
        delivery=delivery,
        episodes=dict.fromkeys(selected),
        usable=usable,
        reason=reason,
    )


def address(delivery, selected=(), **query):
    parts = [f"episode={key}" for key in selected] + [f"{k}={v}" for k, v in query.items()]
    return f"/deliveries/{delivery.pk}/episodes/rulings/?{'&'.join(parts)}"


def confirmed(shown, reason="Blurred"):
    return {"reason": reason, "version": shown.context["form"]["version"].value()}


def test_many_are_ruled_on_with_one_entry_and_a_second_time_changes_nothing(cast, pilot, api):
    selected = keys(pilot)[3:7]
    path = f"/api/v1/deliveries/{pilot.pk}/episodes/"
    rows = api(cast.reviewer).get(path).json()["results"][3:7]
    episodes = [{"id": row["id"], "version": row["version"]} for row in rows]
    body = {"episodes": episodes, "usable": False, "reason": "Blurred"}
    script, entries = api(cast.reviewer), Entry.objects.count()

    first, again = (script.post(f"{path}rulings/", body) for _ in range(2))

    assert first.json() == {"ruled": selected[:3], "unchanged": selected[3:]}
    assert again.json() == {"ruled": [], "unchanged": selected}
    assert outcomes(pilot) == "uuurrrrrrr"
    assert build.settled(pilot).result.metric("yield").value * 10 == 3
    assert Entry.objects.count() == entries + 1
    entry = Entry.objects.latest("pk")
    assert (entry.action, entry.actor) == ("episodes.overruled", cast.reviewer)
    assert entry.content["data"]["episodes"] == selected[:3]
    recorded = record.section(pilot.purchase).attempts[0].rulings
    assert [(each.episode, each.reason) for each in recorded] == [
        (f"ep_{number}", "Blurred") for number in (3, 4, 5)
    ]


def test_a_script_that_read_before_a_ruling_is_refused_even_if_the_outcome_is_back(
    cast, pilot, api
):
    script, path = api(cast.lead), f"/api/v1/deliveries/{pilot.pk}/episodes/"
    rows = script.get(path, {"outcome": "rejected"}).json()["results"]
    last = pilot.episodes.last()
    evidence.overrule(actor=cast.reviewer, episode=last, usable=True, reason="Fine")
    evidence.overrule(actor=cast.reviewer, episode=last, usable=False, reason="A face is in view")

    def send(rows):
        episodes = [{"id": row["id"], "version": row["version"]} for row in rows]
        return script.post(
            f"{path}rulings/", {"episodes": episodes, "usable": True, "reason": "OK"}
        )

    refused = send(rows)

    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "stale")
    assert "episode ep_9 changed" in refused.text
    assert outcomes(pilot) == "uuuuuurrrr"
    assert send(script.get(path).json()["results"]).status_code == 200
    assert outcomes(pilot) == "u" * 10


def test_a_stale_page_keeps_the_reason_and_shows_the_selection_as_it_now_is(cast, pilot, web):
    lead, page = web(cast.lead), address(pilot, all=6, outcome="usable", usable="no")
    shown = lead.get(page)
    assert "Reject 6 episodes?" in shown.text
    evidence.overrule(actor=cast.reviewer, episode=pilot.episodes.last(), usable=True, reason="OK")

    refused = lead.post(page, confirmed(shown, "Wrong tote"))

    assert outcomes(pilot) == "uuuuuurrru"
    for words in ("changed after you opened this page", "Reject 7 episodes?", "Wrong tote"):
        assert words in refused.text
    done = lead.post(page, confirmed(refused), follow=True)
    assert done.redirect_chain == [(f"/deliveries/{pilot.pk}/episodes/?outcome=usable", 302)]
    assert "Marked 7 episodes as rejected." in done.text
    assert "nothing was changed" in lead.post(page, confirmed(refused), follow=True).text
    assert Ruling.objects.count() == 8


def test_a_page_that_is_sent_twice_rules_once(cast, pilot, web):
    lead, page = web(cast.lead), address(pilot, keys(pilot)[5:8], usable="yes")
    shown = lead.get(page)
    assert "1 selected episode is already usable." in shown.text
    assert "Give the reason." in lead.post(page, confirmed(shown, " ")).text

    first, again = (lead.post(page, confirmed(shown), follow=True).text for _ in range(2))

    assert "Marked 2 episodes as usable." in first
    assert "The episodes are already usable." in again
    assert (outcomes(pilot), Ruling.objects.count()) == ("uuuuuuuurr", 2)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("usable=no", "Select at least one episode."),
        (f"usable=no&episode=x&episode=-1&episode={'9' * 30}", "Select at least one episode."),
        ("all=1&usable=maybe", "Choose Mark as usable or Reject."),
    ],
)
def test_a_selection_that_makes_no_sense_leads_back_to_the_list(cast, pilot, web, query, words):
    assert words in web(cast.lead).get(address(pilot) + query, follow=True).text


def test_one_refusal_saves_nothing(cast, pilot, monkeypatch):
    other = build.reported(cast, build.planned(cast, build.offer(cast)), 1, 0)
    entries = Entry.objects.count()
    for selected, reason, words in [
        ([*keys(pilot), *keys(other)], "Blurred", "has no episode with the id"),
        ([], "Blurred", "Select at least one"),
        (keys(pilot), " ", "Give the reason"),
        (range(rulings.MOST_AT_ONCE + 1), "Blurred", "up to 5,000 episodes"),
    ]:
        with pytest.raises(DomainError, match=words):
            rule(cast.lead, pilot, selected, reason=reason)
    with pytest.raises(PermissionDenied):
        rule(cast.viewer, pilot, keys(pilot))
    monkeypatch.setattr(results, "recompute", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        rule(cast.lead, pilot, keys(pilot))

    assert (outcomes(pilot), outcomes(other)) == ("uuuuuurrrr", "u")
    assert (Ruling.objects.count(), Entry.objects.count()) == (0, entries)


def test_an_altered_copy_can_be_ruled_on_and_an_exact_one_is_left_out(cast, web, tmp_path):
    pilot = build.planned(cast, build.offer(cast), must_run=["structure"])
    takes = [long(0), long(1), noisy(long(1)), long(0)]
    build.upload(cast, pilot, deliveries.zipped(write_lerobot(tmp_path / "batch", takes)))
    copies = keys(build.settled(pilot))[2:]
    with pytest.raises(DomainError, match=r"because of episode 3\. Exact repeats never count"):
        rule(cast.lead, pilot, copies, usable=True)
    lead, page = web(cast.lead), address(pilot, copies, usable="yes")

    shown = lead.get(page)
    lead.post(page, confirmed(shown))

    assert "1 selected episode is left out. Exact repeats never count." in shown.text
    assert [each.outcome for each in pilot.episodes.all()] == [*["usable"] * 3, "repeat"]


def test_only_a_lead_reverses_the_reviewers(cast):
    pilot = review_build.delivered(cast, episodes=4, review_share=1, label_share=1)
    review_build.reviewed(cast, pilot, lambda each: {"usable": each.index > 1})
    with pytest.raises(DomainError, match="Only a lead"):
        rule(cast.reviewer, pilot, keys(pilot), usable=True)

    rule(cast.lead, pilot, keys(pilot), usable=True)

    assert outcomes(pilot) == "uuuu"
    assert build.settled(pilot).result.metric("yield").value == 1


def test_a_lot_that_was_accepted_in_the_meantime_stays_as_it_is(cast, web):
    offer = build.passed(cast, build.offer(cast)).offer
    lot = build.lot(cast, awarded(cast, offer))
    lead, page = web(cast.lead), address(lot, keys(lot)[:2], usable="no")
    shown = lead.get(page)
    lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Agreed")

    assert "can no longer change" in lead.post(page, confirmed(shown), follow=True).text
    with pytest.raises(DomainError, match="It was accepted"):
        rule(cast.lead, lot, keys(lot)[:2])
    assert not Ruling.objects.exists()
    assert "Mark as usable" not in lead.get(f"/deliveries/{lot.pk}/episodes/").text


def test_the_queries_do_not_grow_with_the_selection(cast):
    counts = []
    for size in (2, 40):
        pilot = build.reported(cast, build.planned(cast, build.offer(cast)), 50, 1)
        selected = keys(pilot)[:size]
        with CaptureQueriesContext(connection) as queries:
            assert len(rule(cast.lead, pilot, selected)) == size
        counts.append(len(queries))
    assert counts[0] == counts[1]
