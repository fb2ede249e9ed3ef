from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.models import Job
from core.services import people
from procurement.services import cancellation, team
from tengate.dashboard import waiting_mail
from tests.billing import build as billing
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build, vendors
from tests.scorecards import build as scoring


@pytest.fixture
def after(cast, settings, time_machine, run_jobs, mailoutbox):
    """`after(minutes)` is the mail to the team that has gone out by then, and not before."""
    settings.MAIL_IS_SET_UP = True
    time_machine.move_to(timezone.now(), tick=False)

    def wait(minutes):
        waiting_mail.send_due()
        time_machine.shift(timedelta(minutes=minutes))
        waiting_mail.send_due()
        run_jobs()
        sent = list(mailoutbox)
        mailoutbox.clear()
        return sent

    return wait


def subjects(sent):
    return sorted((m.to[0].split("@")[0], m.subject.removeprefix("[Tengate] ")) for m in sent)


def make_lead(cast, purchase, person):
    team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=["lead"])


def test_new_steps_are_mailed_once_and_together_and_not_while_one_is_at_work(cast, after):
    first = build.started(cast, title="R&D <totes>")
    make_lead(cast, first, cast.viewer)
    assert after(1) == []
    second = build.published(cast, title="Cloth folding")
    make_lead(cast, second, cast.viewer)

    [mail] = after(1)

    assert subjects([mail]) == [("viewer", "3 steps are waiting for you")]
    assert mail.body == (
        "Hello Viewer,\n\nThese steps are waiting for you in Tengate.\n\n"
        "“Cloth folding”\n\n- Check the questions for the vendors\n"
        f"  http://127.0.0.1:8000/purchases/{second.pk}/questions/\n\n"
        "- Set and lock the criteria\n"
        f"  http://127.0.0.1:8000/purchases/{second.pk}/criteria/edit/\n\n"
        "“R&D <totes>”\n\n- Write and publish the spec\n"
        f"  http://127.0.0.1:8000/purchases/{first.pk}/spec/edit/\n\n"
        "Turn off these emails at http://127.0.0.1:8000/accounts/\n"
    )
    assert subjects(after(10)) == [("lead", "3 steps are waiting for you")]
    assert after(600) == []


def test_a_failed_lot_is_listed_before_the_steps_of_a_newer_purchase(cast, after):
    offer = billing.decided(billing.contracted(cast))
    pilots.lot(cast, offer, 10, 10)
    build.started(cast, title="Newer purchase")

    [mail] = [each for each in after(11) if "steps are waiting" in each.subject]

    steps = [line for line in mail.body.splitlines() if line.startswith("- ")]
    assert steps[0].startswith("- Accept or send back")
    assert steps[-1] == "- Write and publish the spec"


def test_a_step_that_is_gone_in_time_is_never_mailed(cast, after):
    purchase = build.started(cast)
    after(1)

    cancellation.cancel(actor=cast.lead, purchase=purchase, reason="No budget")

    assert after(60) == []


def test_a_count_that_changes_is_no_new_step(cast, after):
    purchase = build.locked(cast)
    build.offer(cast, purchase, "Arcline")
    assert "Judge the gates for Arcline" in after(11)[0].body

    build.offer(cast, purchase, "Corvid")

    assert not any("Judge the gates" in mail.body for mail in after(11))


def test_what_a_service_has_mailed_is_not_mailed_again(cast, after):
    purchase = scoring.locked(cast)
    scoring.start_round(cast, purchase, [build.offer(cast, purchase)])
    decision = decisions.proposed(cast, *decisions.informal(cast, title="Cloth folding"))

    assert [each for each in subjects(after(11)) if each[0] != "lead"] == [
        ("approver", "Your signature is needed: Cloth folding"),
        ("scorer1", "Offers to score: Tote picking"),
        ("scorer2", "Offers to score: Tote picking"),
    ]
    decisions.sign(cast.approver, decision, signed=False, comment="Too dear")
    assert subjects(after(11)) == [("lead", "Your proposal was refused: Cloth folding")]


def test_a_deadline_that_passes_is_mailed_without_anything_sealed(cast, after):
    purchase = scoring.locked(cast, approach="rfp")
    offer, _ = vendors.issued(cast, purchase, "Arcline", "Corvid", days=1)
    vendors.submit(vendors.portal(cast, offer))
    after(11)
    assert after(24 * 60) == []

    [mail] = after(2)

    assert subjects([mail]) == [("lead", "Open the sealed offers: Tote picking")]
    assert "Arcline" not in mail.body


def test_none_goes_to_those_who_turned_it_off_have_left_or_have_not_joined(cast, after, web):
    newcomer = people.invite(actor=cast.admin, name="Counsel", email="c@example.com").person
    after(0)
    for person in (cast.lead, cast.approver):
        web(person).post("/accounts/mail/", {"wanted": "no"})
    decisions.proposed(cast, *decisions.informal(cast))
    purchase = build.started(cast)
    for person in (newcomer, cast.outsider):
        make_lead(cast, purchase, person)
    people.set_active(actor=cast.admin, person=cast.outsider, active=False)
    assert after(11) == []

    web(cast.lead).post("/accounts/mail/", {"wanted": "yes"})
    build.started(cast, title="Cloth folding")

    assert subjects(after(11)) == [("lead", "Write and publish the spec: Cloth folding")]


def test_it_only_reads_when_nothing_has_changed_and_does_nothing_without_mail(
    cast, after, settings, django_assert_num_queries
):
    build.started(cast)
    after(11)
    with CaptureQueriesContext(connection) as queries:
        waiting_mail.send_due()
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"] * 5

    settings.MAIL_IS_SET_UP = False
    build.started(cast)
    with django_assert_num_queries(0):
        waiting_mail.send_due()
    assert Job.objects.count() == 1
