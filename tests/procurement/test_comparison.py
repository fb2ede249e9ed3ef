from io import BytesIO

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from procurement.rules.cost import cents
from procurement.rules.rate_card import CostPlan
from procurement.rules.terms import Terms
from procurement.selectors import comparison, costs
from procurement.services import costs as service
from procurement.services import flags
from tests.pilots import build as pilots
from tests.procurement import build, vendors
from tests.procurement.measured import measure
from tests.procurement.reading import words

PLAIN = {"qa_rate": "", "recollection_payer": "The buyer"}
TERMS = Terms(usable_hours=1000, price=40, currency="USD", committed_yield=86)


@pytest.fixture
def purchase(cast):
    return build.locked(cast)


def test_a_number_is_followed_from_limit_to_lots(cast, web, purchase):
    offer = build.offer(cast, purchase, label_accuracy="")
    measure(offer, "usable_yield", "84", "%", meets=False)
    measure(offer, "usable_yield", "89", "%", meets=True, source="lots")
    measure(offer, "sync_error", "6", "ms", meets=True, low=4, high=8)
    proposed = comparison.traced_requirements(purchase, [offer], terms={offer.pk: TERMS})
    offer.contracts.create(content=TERMS.to_json())

    text = words(web(cast.viewer).get(f"/purchases/{purchase.pk}/comparison/"))

    assert "The data contradicts 1 claim" in text
    assert "Arcline Robotics, Usable-hour yield: claimed 88%; 84% in the pilot." in text
    assert "at least 85% 88% Contradicted by the pilot 84% Misses 86% Meets 89% Meets" in text
    assert "at most 10 ms 6 ms Meets 6 ms Meets 4 to 8 ms As the spec –" in text
    table, _, rest = text.partition("Not measured: ")
    assert "Label accuracy" not in table
    assert "Label accuracy" in rest.partition("Offers side by side")[0]
    assert comparison.traced_requirements(purchase, [offer]) == proposed


def test_a_failed_pilot_contradicts_the_claim_and_moves_the_cost(cast, purchase):
    offer = build.cleared_offer(cast, purchase, **PLAIN)
    pilots.failed(cast, offer)

    [(requirement, trace)] = comparison.traced_requirements(purchase, [offer]).contradictions
    cost = costs.offer_costing(offer).cost

    assert (requirement.key, trace.claim.text, trace.pilot.text) == ("usable_yield", "88%", "70%")
    assert (cost.yield_source, str(cents(cost.per_usable_hour))) == ("self-reported", "57.14")


def test_a_measurement_is_judged_again_when_its_limit_is_amended(cast, purchase):
    offer = build.offer(cast, purchase)
    measure(offer, "sync_error", "6", "ms", meets=True)
    build.amended(cast, purchase, "sync_error", "5")

    [row] = comparison.traced_requirements(purchase, [offer], keys=["sync_error"]).rows

    assert (row.traces[0].claim.meets, row.traces[0].pilot.meets) == (False, False)


def test_triage_reverses_the_order_and_any_two_offers_break_even(cast, web, api, purchase):
    first, _, last = (
        build.offer(cast, purchase, name, capture_rate=rate, committed_yield=good, **PLAIN)
        for name, rate, good in [("A", "32", "70"), ("B", "40", "82"), ("C", "46", "90")]
    )
    client, url = api(cast.lead), f"/api/v1/purchases/{purchase.pk}/"
    pair = {"first": first.pk, "second": last.pk}

    def page():
        return words(web(cast.viewer).get(f"/purchases/{purchase.pk}/costs/", pair))

    before = page()
    assert "A B C Capture 45.71 48.78 51.11" in before
    assert "A is cheaper by USD 5.40 per usable hour" in before
    assert "while its yield is above 62.6%" in before
    assert "triage costs USD 17.00 per rejected hour" in before
    assert client.get(f"{url}break-even/", pair).json()["triage"] == "17"

    saved = client.put(f"{url}cost-assumptions/", {"plan": {"triage": 25}}, format="json")

    assert saved.json()["revision"] == 1
    assert "Total per usable hour 53.89 54.27 56.43" in page()
    ranked = client.get(f"{url}comparison/").json()["costs"]
    assert [costing["cost"]["vendor"] for costing in ranked] == ["C", "B", "A"]


def test_faulty_assumptions_are_named_and_what_was_typed_is_kept(cast, web, purchase):
    offer = build.offer(cast, purchase, currency="JPY")
    lead, url = web(cast.lead), f"/purchases/{purchase.pk}/costs/assumptions/"
    shown = {field.name: field.value() for field in lead.get(url).context["form"]}
    blank = {name: "" if value is None else value for name, value in shown.items()}
    typed = {"simple": "30", "complex": "30", "exchange_rates_0_rate": "0.007", "triage": "-1"}

    page = lead.post(url, blank | typed | {"own_lines_1_name": "Re-inspection"})

    assert page.context["form"].errors == {
        "triage": ["Give a number that is not negative."],
        "standard": ["The task mix adds up to 60%, not 100%."],
        "exchange_rates_0_on": ["Fill this in, or clear the rest of its row."],
        "own_lines_1_amount": ["Fill this in, or clear the rest of its row."],
        "own_lines_1_per": ["Fill this in, or clear the rest of its row."],
    }
    assert 'value="Re-inspection"' in page.text
    assert (lead.get(url).context["form"].shows_more, page.context["form"].shows_more) == (
        False,
        True,
    )
    for good, message in [("0", "above 0"), ("140", "100 at most"), ("most", "Use digits")]:
        body = {"assumed_yield": good, "reason": "A guess", "revision": 0}
        assert message in words(lead.post(f"/offers/{offer.pk}/cost/", body))
    assert lead.post(url, blank).status_code == 302
    assert not purchase.cost_plans.exists()


def test_an_offers_own_tiers_and_lines_move_its_cost_alone(cast, web, api, purchase):
    offer, other = (build.offer(cast, purchase, n, committed_yield="100", **PLAIN) for n in "AB")
    body = {
        "tiers_0_from_hours": "1000",
        "tiers_0_discount": "10",
        "own_lines_0_name": "Relabelling",
        "own_lines_0_amount": "3",
        "own_lines_0_per": "usable_hour",
        "reason": "Their second email",
        "revision": 0,
    }
    web(cast.lead).post(f"/offers/{offer.pk}/cost/", body)

    assert [costs.offer_costing(each).cost.per_usable_hour for each in (offer, other)] == [39, 40]
    client, url = api(cast.lead), f"/api/v1/offers/{offer.pk}/cost/"
    undo = {"adjustment": {}, "reason": "Withdrawn"}
    assert client.put(url, undo, format="json").json()["error"]["code"] == "stale"
    undone = client.put(url, undo | {"revision": 1}, format="json").json()
    assert undone["costing"]["cost"]["per_usable_hour"] == "40"


def test_rigs_and_operators_are_risk_notes_and_add_no_cost(cast, purchase):
    steady = build.offer(cast, purchase, "Steady")
    thin = {"rig_count": "2", "shifts": "1", "rig_utilisation": "50", "operator_hours": "199"}
    shaky = build.offer(cast, purchase, "Shaky", rejection_rate="20", **thin)
    silent = build.offer(cast, purchase, "Silent", shifts="", operator_hours="")

    def notes(offer):
        return [(note.is_risk, note.text) for note in costs.risk_notes(offer)]

    assert notes(steady) == [
        (False, "On 2 shifts at 70%, a rig costs USD 4.51 for each hour recorded."),
        (False, "The median operator has logged 600 hours."),
    ]
    assert notes(shaky) == [
        (True, "On 1 shift at 50%, a rig costs USD 12.63 for each hour recorded."),
        (True, "The median operator has logged 199 hours, and is still learning until about 200."),
        (True, "It commits to 88%, but has measured 80%."),
        (
            True,
            "It promises 90 usable hours a week, but its rigs would record 56 in seven days of "
            "8-hour shifts.",
        ),
    ]
    assert [is_risk for is_risk, _ in notes(silent)] == [None, None]
    assert costs.offer_costing(shaky).cost.total == costs.offer_costing(steady).cost.total


def test_a_vendors_name_stays_text_on_pages_and_in_the_workbook(cast, web, purchase):
    names = ["=1+1", "<b>O'Neil & Søn</b>"]
    for name in names:
        offer = build.offer(cast, purchase, name, pilot_offered="No")
        measure(offer, "sync_error", "66", "ms", meets=False)
    plan = CostPlan(own_lines=[{"name": "=2+2", "amount": 1}])
    service.save_plan(actor=cast.lead, purchase=purchase, plan=plan)
    lead, root = web(cast.lead), f"/purchases/{purchase.pk}/"
    pages = [root + page for page in ("comparison/", "costs/", "gates/")]
    own = ("gates/", "gates/2/", "gates/import/", "flags/", "flags/no_pilot/", "cost/")

    for url in pages + [f"/offers/{offer.pk}/{page}" for page in own]:
        page = lead.get(url)
        assert (names[1] in words(page), "<b>" in page.text) == (True, False), url

    book = openpyxl.load_workbook(BytesIO(lead.get(f"{root}comparison/workbook/").getvalue()))
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert {*names, "=2+2", "66\N{NO-BREAK SPACE}ms (misses)"} <= {cell.value for cell in cells}
    assert [cell for cell in cells if cell.data_type == "f"] == []


def test_a_scorer_compares_only_the_offers_that_they_have_declared_on(cast, web, api, purchase):
    seen = build.offer(cast, purchase, "Seen")
    hidden = build.offer(cast, purchase, "Hidden", capture_rate="1")
    seen.declarations.create(person=cast.scorer1)
    purchase.approach = "hybrid"  # Only where offers are scored is there anything to declare.
    purchase.save()
    scorer, root = web(cast.scorer1), f"/purchases/{purchase.pk}/"
    pair = {"first": seen.pk, "second": hidden.pk}

    for page in ("comparison/", "costs/", "gates/"):
        text = words(scorer.get(root + page, pair))
        assert ("Seen" in text, "Hidden" in text) == (True, False), page
    client = api(cast.scorer1)
    [costing] = client.get(f"/api/v1{root}comparison/").json()["costs"]
    assert (costing["offer"], costing["cost"]["rank"]) == (seen.pk, 1)
    assert "Hidden" not in client.get(f"/api/v1{root}break-even/", pair).text


def test_a_sealed_offer_shows_in_no_cost_flag_or_gate_until_it_is_opened(cast, web, api):
    purchase = build.locked(cast)
    [offer] = vendors.issued(cast, purchase, "Sealed Robotics")
    vendors.submit(vendors.portal(cast, offer), capture_rate="7654", pilot_offered="No")
    lead, client = web(cast.lead), api(cast.lead)
    own, root = f"/offers/{offer.pk}/", f"/purchases/{purchase.pk}/"

    def seen():
        pages = [own + page for page in ("cost/", "flags/", "gates/")]
        statuses = {lead.get(url).status_code for url in [*pages, own + "gates/export/"]}
        paths = [*pages, own + "gates/yaml/", own + "standing/"]
        statuses |= {client.get(f"/api/v1{url}").status_code for url in paths}
        return statuses, [
            "7,654" in lead.get(f"{root}costs/").text,
            "7654" in client.get(f"/api/v1{root}comparison/").text,
            "No paid pilot" in lead.get(f"{root}comparison/").text,
            "No paid pilot" in lead.get(f"{root}gates/").text,
            "red flags for" in lead.get(root).text,
        ]

    assert seen() == ({404}, [False] * 5)
    vendors.opened(cast, purchase)
    assert seen() == ({200}, [True] * 5)


def test_the_pages_make_as_many_queries_for_four_offers_as_for_one(cast, web, purchase):
    lead = web(cast.lead)

    def add(name):
        offer = build.offer(cast, purchase, name, pilot_offered="No")
        flags.decide(actor=cast.lead, offer=offer, flag="no_pilot", confirmed=False, reason="No")
        measure(offer, "usable_yield", "84", "%", meets=False)

    def queries(page):
        with CaptureQueriesContext(connection) as made:
            assert lead.get(f"/purchases/{purchase.pk}/{page}/").status_code == 200
        return len(made)

    pages = ("comparison", "costs", "gates")
    assert "No offers to compare yet" in words(lead.get(f"/purchases/{purchase.pk}/comparison/"))
    add("A")
    few = [queries(page) for page in pages]
    for name in "BCD":
        add(name)
    assert [queries(page) for page in pages] == few
