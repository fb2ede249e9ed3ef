"""Adding several vendors, and passing gates for several offers, in one action."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.errors import DomainError
from procurement.models import GateJudgement, Offer
from procurement.rules import vendor_list
from procurement.rules.gates import Result
from procurement.rules.vendor_list import ListedVendor
from procurement.selectors import defaults, gate_doubts
from procurement.services import gates, purchases
from tests.procurement import build


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Arcline\n\n", ("Arcline",)),
        ("Arcline, Sales, s@a.example", ("Arcline", "Sales", "s@a.example")),
        ("Arcline; s@a.example; Sales", ("Arcline", "Sales", "s@a.example")),
        ("Arcline <s@a.example>", ("Arcline", "", "s@a.example")),
        ("Vendor\tEmail\nArc, Line\t\ts@a.example", ("Arc, Line", "", "s@a.example")),
        ("Arcline, Inc., Sales", ("Arcline, Inc.", "Sales")),
        ('"Arc, Line", Sales', ("Arc, Line", "Sales")),
    ],
)
def test_a_pasted_line_is_read(text, expected):
    assert vendor_list.parse(text) == [ListedVendor(*expected)]


@pytest.mark.parametrize("line", ["s@a.example", "A, B, C", "A, s@a.example, t@a.example"])
def test_a_line_that_is_unclear_is_named(line):
    with pytest.raises(DomainError, match="Line 2"):
        vendor_list.parse(f"Arcline\n{line}")


def test_vendors_are_added_all_or_none(cast, web, api):
    purchase = build.started(cast)
    path = f"/purchases/{purchase.pk}/vendors/"
    for second, fault in [
        ("arcline", "is already in this purchase. Nobody was added."),
        ("Corvid, sales@", "Corvid: Enter a valid email address."),
        ("x" * 201, "at most 200 characters"),
    ]:
        assert fault in web(cast.lead).post(f"{path}add/", {"vendors": f"Arcline\n{second}"}).text
    assert not Offer.objects.exists()

    listed = [{"name": "Arcline"}, {"name": "Corvid", "contact_email": "s@c.example"}]
    ids = api(cast.lead).post(f"/api/v1{path}", {"vendors": listed}).json()["offers"]

    assert [Offer.objects.get(pk=pk).contact_email for pk in ids] == ["", "s@c.example"]


def test_gates_pass_all_or_none_and_never_over_a_result(cast, api):
    purchase = build.locked(cast)
    one, two = build.offer(cast, purchase), build.offer(cast, purchase, "Corvid")
    elsewhere = build.offer(cast, build.locked(cast))
    gates.judge(actor=cast.lead, offer=two, gate=8, result=Result.FAIL, note="No consent")
    gates.assign(actor=cast.lead, purchase=purchase, gate=7, person=cast.viewer)

    def post(person, offer, gate):
        passes = [{"offer": one.pk, "gates": [7]}, {"offer": offer.pk, "gates": [gate]}]
        path = f"/api/v1/purchases/{purchase.pk}/gates/passes/"
        return api(person).post(path, {"passes": passes})

    assert "Corvid: There is a result for gate 8" in post(cast.lead, two, 8).text
    assert post(cast.lead, elsewhere, 7).status_code == 400
    assert post(cast.viewer, two, 1).status_code == 403
    assert GateJudgement.objects.count() == 1
    assert [post(cast.viewer, two, 7).status_code for _ in range(2)] == [204, 204]
    assert GateJudgement.objects.filter(gate=7, judged_by=cast.viewer).count() == 2


def test_a_gate_with_a_missed_limit_a_red_flag_or_no_answer_is_in_doubt(cast):
    purchase = build.locked(cast)
    doubtful = {"label_accuracy": "", "sync_error": "40", "consent_records": "Not at all"}

    assert gate_doubts.doubts(build.offer(cast, purchase)) == {}
    assert gate_doubts.doubts(build.offer(cast, purchase, "Corvid", **doubtful)) == {
        2: "Misses the spec: Largest measured offset",
        3: "Misses the spec: Largest measured offset",
        4: "Nothing stated",
        7: "An answer suggests a red flag",
        8: "An answer suggests a red flag",
    }


def test_the_page_of_passes_makes_the_same_queries_for_more_offers(cast, web):
    purchase, client = build.locked(cast), web(cast.lead)
    counts = []
    for names in ("A", "BCD"):
        for name in names:
            build.offer(cast, purchase, name)
        client.get(f"/purchases/{purchase.pk}/gates/passes/")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/purchases/{purchase.pk}/gates/passes/").status_code == 200
        counts.append(len(queries))

    assert counts[0] == counts[1]


def test_the_scorers_and_the_approver_are_named_together_and_keep_other_roles(cast, web):
    purchase = purchases.start(actor=cast.lead, title="Totes", spec=defaults.starter("two_arm"))
    client, path = web(cast.lead), f"/purchases/{purchase.pk}/team/"
    chosen = {"fill": 1, "first_scorer": cast.lead.pk, "approver": cast.viewer.pk}

    assert "must be different" in client.post(path, chosen | {"second_scorer": cast.lead.pk}).text
    assert len(purchase.team) == 1
    for _ in range(2):
        assert client.post(path, chosen | {"second_scorer": cast.viewer.pk}).status_code == 302

    assert purchase.team == {cast.lead: ["lead", "scorer"], cast.viewer: ["scorer", "approver"]}
    assert "Give these roles" not in client.get(path).text
