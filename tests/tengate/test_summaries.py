import re
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.models import Chain, Job
from core.services import people
from procurement.models import Purchase
from procurement.services import links, notices, offers, specs, team
from tengate.dashboard import summaries
from tengate.dashboard.overview import overviews
from tengate.tasks import renew_summaries
from tests.decisions import build as decisions
from tests.procurement import build, vendors
from tests.scorecards import build as scoring


def waiting(person):
    return [step.text for step in summaries.waiting(person)]


def told(overview):
    stages = [(item.stage, item.state, item.summary, item.url) for item in overview.stages]
    return stages, [(step.text, step.url, list(step.holders)) for step in overview.steps]


def count_queries(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return len(queries)


def test_the_lists_make_as_many_queries_for_four_purchases_as_for_one(cast, web):
    _, [offer] = decisions.informal(cast)
    lead = web(cast.lead)
    paths = ["/", "/purchases/", "/portfolio/", f"/portfolio/vendors/{offer.vendor_id}/"]
    renew_summaries()
    for_one = [count_queries(lead, path) for path in paths]
    for number in range(3):
        decisions.informal(cast, "Arcline Robotics", f"Vendor {number}")
    renew_summaries()

    assert [count_queries(lead, path) for path in paths] == for_one


def test_a_summary_says_what_the_overview_says(cast):
    purchase = scoring.locked(cast)
    scoring.start_round(cast, purchase, [build.offer(cast, purchase)])

    [kept] = summaries.as_overviews(summaries.Purchases(cast.viewer).all())

    [worked_out] = overviews(Purchase.objects.all())
    assert told(kept) == told(worked_out)
    assert waiting(cast.scorer1) == ["Score the offers"]


def test_a_change_shows_at_once_in_the_lists_and_the_side_bar(cast):
    purchase = build.started(cast)
    assert waiting(cast.lead) == ["Write and publish the spec"]

    specs.publish(actor=cast.lead, purchase=purchase, revision=1)

    assert summaries.outline(purchase)[0].state == "done"
    assert waiting(cast.lead) == [
        "Check the questions for the vendors",
        "Set and lock the criteria",
    ]


def test_a_deadline_that_passes_shows_at_once(cast):
    vendors.issued(cast, build.locked(cast), "Arcline Robotics", days=2)
    assert waiting(cast.lead) == ["Give Arcline Robotics their link"]

    with time_machine.travel(timezone.now() + timedelta(days=3)):
        assert waiting(cast.lead) == ["Open the sealed offers"]


def test_a_link_that_is_mailed_after_its_transaction_shows_at_once(cast, settings):
    [offer] = vendors.issued(cast, build.locked(cast), "Arcline Robotics")
    link = links.grant(actor=cast.lead, offer=offer)
    assert waiting(cast.lead) == ["Give Arcline Robotics their link"]
    settings.MAIL_IS_SET_UP = True

    notices.send_invitation(link)

    assert waiting(cast.lead) == []


def test_a_seal_that_fails_shows_at_once(cast):
    decisions.sign(cast.approver, decisions.proposed(cast, *decisions.informal(cast)))
    assert waiting(cast.lead) == []

    Job.objects.update(state=Job.State.FAILED)

    assert waiting(cast.lead) == ["Seal the record again"]


def test_deactivating_and_renaming_a_person_show_at_once(cast):
    purchase = scoring.locked(cast)
    scoring.start_round(cast, purchase, [build.offer(cast, purchase)])
    assert not any("Replace" in text for text in waiting(cast.lead))

    people.set_active(actor=cast.admin, person=cast.scorer2, active=False)
    assert "Replace Second scorer, who cannot score" in waiting(cast.lead)

    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.scorer2, roles=[])
    renew_summaries()
    cast.scorer2.name = "Former scorer"
    cast.scorer2.save()
    assert "Replace Former scorer, who cannot score" in waiting(cast.lead)


def test_renaming_a_person_leaves_the_purchases_of_others_fresh(cast):
    purchase = build.started(cast)
    renew_summaries()
    before = Chain.objects.get(purchase=purchase).revision

    for name in ("spec", "Somebody else"):
        cast.outsider.name = name
        cast.outsider.save()

    assert Chain.objects.get(purchase=purchase).revision == before


@pytest.mark.parametrize("path", ["/purchases/{}/", "/api/v1/purchases/{}/stages/"])
def test_the_overview_is_the_same_from_a_summary_and_without(cast, web, path):
    purchase = scoring.locked(cast)
    scoring.start_round(cast, purchase, [build.offer(cast, purchase)])
    lead, path = web(cast.lead), path.format(purchase.pk)

    def shown():
        return re.sub(r'value="\w{64}"', "", lead.get(path).text), count_queries(lead, path)

    stale, many = shown()
    renew_summaries()
    fresh, few = shown()

    assert "Score the offers" in fresh
    assert fresh == stale
    assert few < many / 2


def test_another_version_does_not_trust_the_summaries(cast, monkeypatch):
    build.started(cast)
    summaries.waiting(cast.lead).update(text="In the words of an earlier version")

    monkeypatch.setattr(summaries, "_build", lambda: "later")

    assert waiting(cast.lead) == ["Write and publish the spec"]


def test_a_scorer_sees_no_results_until_they_declare(cast, api):
    purchase = scoring.locked(cast)
    offer = build.offer(cast, purchase)

    def seen(person):
        client, vendor = api(person), f"/api/v1/vendors/{offer.vendor_id}/"
        [dealing] = client.get(f"{vendor}dealings/").json()["results"]
        return client.get(f"{vendor}track-record/").json()["offers"], dealing["claimed_yield"]

    assert (seen(cast.lead), seen(cast.scorer1)) == ((1, "88"), (0, None))
    scoring.declare(cast.scorer1, purchase)
    assert seen(cast.scorer1) == (1, "88")


@pytest.mark.parametrize(("page", "shown", "hidden"), [(1, "19", "20"), (2, "20", "19")])
def test_the_portfolio_turns_the_pages_of_one_list(cast, web, page, shown, hidden):
    purchase = build.started(cast)
    for number in range(21):
        offers.add_vendor(actor=cast.lead, purchase=purchase, name=f"Vendor {number:02}")

    text = web(cast.viewer).get(f"/portfolio/?vendors={page}").text

    assert f"Vendor {shown}" in text
    assert f"Vendor {hidden}" not in text
    assert f'href="?vendors={3 - page}#vendors"' in text


def test_the_decision_page_notices_a_change_after_it_has_found_none(cast, web):
    purchase, [offer] = decisions.informal(cast)
    decisions.proposed(cast, purchase, [offer])
    lead, path = web(cast.lead), f"/purchases/{purchase.pk}/decision/"
    assert lead.get(path).context["overtaken"] == ""

    build.offer(cast, purchase, "Corvid Data")

    assert "This has changed" in lead.get(path).context["overtaken"]
