"""A write whose reply was lost can be sent again as it was: it succeeds, and adds nothing."""

from datetime import timedelta

from django.utils import timezone

from core.models import Entry
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build, vendors
from tests.scorecards import build as scorecards


def twice(script, method, path, body):
    send = getattr(script, method)
    first = send(f"/api/v1/{path}", body)
    entries = Entry.objects.count()

    again = send(f"/api/v1/{path}", body)

    assert first.status_code < 300, (path, first.content)
    assert (again.status_code, again.content) == (first.status_code, first.content), path
    assert Entry.objects.count() == entries, path


def test_settings_drafts_comments_and_accounts(cast, api):
    script, own = api(cast.lead), f"purchases/{build.started(cast).pk}/"

    def read(path, by=script):
        return by.get(f"/api/v1/{path}").json()

    twice(script, "patch", own, {"title": "Bins", "revision": read(own)["revision"]})
    twice(script, "post", f"{own}spec/comments/", {"text": "Too slow"})
    draft = read(f"{own}spec/draft/")
    draft["spec"]["sections"][0]["heading"] = "Aim"
    twice(script, "put", f"{own}spec/draft/", draft)
    admin, person = api(cast.admin), f"people/{cast.viewer.pk}/"
    twice(admin, "put", person, read(person, admin) | {"name": "Counsel"})


def test_gates_assignments_and_flags(cast, api):
    purchase = build.locked(cast)
    script, offer = api(cast.lead), f"offers/{build.offer(cast, purchase).pk}/"
    assignments = [{"gate": 7, "person": cast.viewer.pk}]

    twice(script, "put", f"{offer}gates/1/", {"result": "pass", "revision": 0})
    twice(script, "post", f"{offer}gates/passes/", {"gates": [2, 3]})
    path = f"purchases/{purchase.pk}/gate-assignments/"
    twice(script, "patch", path, {"assignments": assignments, "revision": 0})
    flag = script.get(f"/api/v1/{offer}flags/").json()["results"][0]["flag"]["key"]
    twice(script, "put", f"{offer}flags/{flag}/", {"confirmed": True, "reason": "Seen"})


def test_a_late_admission(cast, api):
    purchase = build.locked(cast)
    [offer] = vendors.issued(cast, purchase, "Arcline Robotics")
    vendors.pass_deadline(purchase)

    body = {"until": timezone.now() + timedelta(days=1), "reason": "Our mail went astray"}
    twice(api(cast.lead), "post", f"offers/{offer.pk}/admission/", body)


def test_marks(cast, api):
    purchase = scorecards.locked(cast)
    offer = build.cleared_offer(cast, purchase)
    round = scorecards.start_round(cast, purchase, [offer])
    card = {"offer": offer.pk, "marks": {scorecards.KEYS[0]: {"mark": 3}}}

    body = {"scorecards": [card], "revision": 0}
    twice(api(cast.scorer1), "patch", f"scoring-rounds/{round.pk}/marks/", body)


def test_counts_and_findings(cast, api):
    planned = pilots.planned(cast, pilots.offer(cast), yield_tree=True, pipeline_gates=True)
    script, own = api(cast.lead), f"deliveries/{pilots.reported(cast, planned).pk}/"

    twice(script, "post", f"{own}breakdown/", {"counts": {"perception": {"hits": 45, "total": 90}}})
    twice(script, "post", f"{own}pipeline/", {"condition": "consent", "holds": True, "note": "OK"})


def test_errata_and_debriefs(cast, api):
    purchase, [offer] = decisions.informal(cast)
    script, record = api(cast.lead), decisions.sealed(cast, purchase, [offer])

    twice(script, "post", f"records/{record.pk}/errata/", {"correction": "Read totes."})
    twice(script, "post", f"offers/{offer.pk}/debrief/", {"message": "Thank you."})
    twice(script, "post", f"records/{record.pk}/errata/", {"correction": "Read bins."})

    assert (record.errata.count(), offer.debriefs.count()) == (2, 1)
