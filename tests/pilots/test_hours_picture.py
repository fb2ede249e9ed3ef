"""The picture of where the hours went, with which a pilot or a lot opens."""

import re
from decimal import Decimal
from html import unescape

import pytest

from pilots.exports import vendor_report
from pilots.rules.hours_flow import HoursFlow, Repeats, to_usable
from pilots.rules.tally import Loss, Tally
from pilots.selectors import hours_flow
from pilots.services import lots
from tests.pilots import build, review_build


def shown(flow):
    return [(bar.step.label, bar.amount.replace("\N{NO-BREAK SPACE}", " ")) for bar in flow.bars]


def assert_adds_up(flow):
    total = None
    for bar in flow.bars:
        figure = bar.amount.split()[0].replace("−", "-").replace(",", "")
        amount = Decimal(0 if figure.startswith("<") else figure)
        if bar.step.kind == "total":
            assert total in (None, amount), shown(flow)
            total = amount
        else:
            total += amount


def test_a_lot_goes_from_delivered_to_payable(cast):
    offer = build.offer(cast)
    build.passed(cast, offer)
    build.contract(offer)
    lot = build.lot(cast, offer, 68, 32)
    usable = [("Delivered", "100.00 h"), ("camera desync", "−32.00 h"), ("Usable", "68.00 h")]
    flow = hours_flow.to_payable(lot)
    assert shown(flow) == [*usable, ("Rejected, but paid for", "+12.00 h"), ("Payable", "80.00 h")]
    assert flow.steps[3].note == "The contract allows 15% rejected."
    places = [(round(bar.start * 100), round(bar.width * 100)) for bar in flow.bars]
    assert places == [(0, 100), (68, 32), (0, 68), (68, 12), (0, 80)]

    lots.decide(actor=cast.lead, lot=lot, accept=False, reason="Too little is usable")
    lot.refresh_from_db()
    flow = hours_flow.to_payable(lot)
    assert shown(flow) == [*usable, ("Sent back", "−68.00 h"), ("Payable", "0.00 h")]


def test_a_price_by_the_usable_hour_pays_for_nothing_rejected(cast):
    offer = build.offer(cast)
    build.passed(cast, offer)
    build.contract(offer, price_per="usable_hour")
    flow = hours_flow.to_payable(build.lot(cast, offer, 1, 2, seconds=1000))
    assert shown(flow)[-2:] == [("Usable", "16.67 min"), ("Payable", "16.67 min")]


def test_each_part_leads_to_its_episodes(cast, web):
    pilot = build.planned(cast, build.offer(cast))
    build.inspected(cast, pilot, faults={1: "frozen", 3: "nan"})
    build.inspected(cast, pilot, episodes=1)
    flow, client = hours_flow.to_usable(pilot), web(cast.lead)
    assert shown(flow)[:3] == [
        ("Received", "24.00 s"),
        ("Repeats and copies", "−4.00 s"),
        ("Delivered", "20.00 s"),
    ]
    assert shown(flow)[-1] == ("Usable", "12.00 s")
    assert_adds_up(flow)
    page = client.get(pilot.get_absolute_url()).text
    table = re.search(r'<table class="waterfall".*?</table>', page, re.DOTALL)[0]
    lists = [client.get(unescape(url)) for url in re.findall(r'href="([^"]+)"', table)]
    assert [each.context["page"].paginator.count for each in lists] == [6, 1, 1, 1, 3]
    text = build.pdf_text(vendor_report.as_pdf(pilot))
    assert "Repeats and copies" in text
    assert "Payable" not in text


def test_nothing_is_payable_until_the_review_has_finished(cast):
    pilot = build.reported(cast, build.planned(cast, build.offer(cast), review_share="0.1"))
    assert shown(hours_flow.to_payable(pilot))[-1] == ("Usable so far", "45.00 h")
    review_build.reviewed_by_sheet(cast, review_build.drawn(cast, pilot))
    pilot.refresh_from_db()
    flow = hours_flow.to_payable(pilot)
    usable = next(step for step in flow.steps if step.key == "usable")
    assert usable.level == pytest.approx(pilot.usable_hours)
    assert flow.steps[-1].key == "payable"
    assert_adds_up(flow)


def test_a_delivery_without_data_has_no_picture(cast):
    assert hours_flow.to_payable(build.planned(cast, build.offer(cast))) is None


def test_the_figures_add_up_as_they_are_rounded_and_small_causes_are_gathered():
    seconds = (1000, 1000, 1000, 700, 50, 1)
    losses = tuple(Loss(cause=f"c{n}", episodes=1, seconds=s) for n, s in enumerate(seconds))
    tally = Tally(episodes=9, seconds=10_000, losses=losses)

    def flow(most):
        steps = to_usable(tally, Repeats(0, Decimal(0)), True, most)
        return HoursFlow(tuple(steps), Decimal(10_000) / 3600)

    assert_adds_up(flow(None))
    assert shown(flow(None))[-2:] == [("c5", "<0.01 h"), ("Usable", "1.74 h")]
    assert_adds_up(flow(3))
    others = flow(3).steps[-2]
    assert (others.label, others.episodes) == ("Other causes", 3)
    assert others.filters == {"outcome": "rejected"}
