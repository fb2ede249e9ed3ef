"""Input that is valid, but sparse or rare."""

import io
from decimal import Decimal as D

import openpyxl
import pytest

import sheets
from procurement.rules import (
    amendments,
    break_even,
    cost,
    drafting,
    gates,
    outsourced_qa,
    rate_card,
    risks,
    workbook,
)
from procurement.rules.questions import Answers, Bank
from procurement.rules.quote import Assumptions, Quote
from procurement.rules.rate_card import CostAdjustment, Costing, CostPlan
from procurement.rules.spec import Level, Spec
from procurement.selectors import defaults
from tests.procurement.build import ANSWERS

BARE = Spec(title="Totes", sections=[{"heading": "Scope", "text": "Picking"}])


def answers(**values):
    return Answers(currency="USD", values=ANSWERS | values)


def bank_of(**kinds):
    parts = [{"key": key, "label": key, "kind": kind} for key, kind in kinds.items()]
    return Bank(
        title="Ours", questions=[{"key": "all", "title": "All", "text": "", "parts": parts}]
    )


@pytest.mark.parametrize(("needed", "words"), [(True, "now"), (False, "no longer")])
def test_a_change_in_the_need_for_actions_reopens_gate_3_alone(needed, words):
    old, new = (BARE.model_copy(update={"needs_actions": x}) for x in (not needed, needed))
    impact = amendments.impact(old, new, defaults.bank())
    assert impact.is_substantial
    assert (impact.summary, impact.gates, impact.questions) == (
        f"actions are {words} needed",
        [3],
        [],
    )


def test_a_new_requirement_has_no_limit_and_is_added_once():
    blank = drafting.blank_requirement()
    spec = drafting.add_requirement(BARE, 0, blank)
    assert drafting.add_requirement(spec, 0, blank).requirements == [blank]
    assert blank.limit == "not set"


def test_preferred_gates_that_fall_short_are_named_and_do_not_block():
    results = dict.fromkeys(gates.NUMBERS, gates.Result.PASS) | {
        4: gates.Result.FAIL,
        10: gates.Result.PARTIAL,
    }
    levels = dict.fromkeys(gates.NUMBERS, Level.PREFERRED)
    verdict = gates.verdict(results, levels, needs_actions=True)
    assert (verdict.outcome, verdict.shortfall) == (gates.Outcome.PROCEED, "gates 4 and 10")


@pytest.mark.parametrize("yields", [("0.8", None), (None, "0.8")])
def test_nothing_breaks_even_with_a_quote_that_cannot_be_costed(yields):
    assumed = Assumptions()
    quotes = [Quote(vendor="A", rate=40, usable_yield=share) for share in yields]
    costings = [
        Costing(offer=n, quote=quote, assumptions=assumed, cost=cost.all_in(quote, assumed))
        for n, quote in enumerate(quotes)
    ]
    assert break_even.between(*costings) is None
    assert cost.break_even(*quotes, assumed) is None
    assert cost.break_even_yield(*quotes, assumed) is None


@pytest.mark.parametrize(("usable_only", "capture"), [(False, 50), (True, 40)])
def test_a_price_for_usable_episodes_alone_is_not_raised_by_the_yield(usable_only, capture):
    quote = rate_card.quote(
        "A",
        bank=defaults.bank(),
        answers=answers(
            price_basis="Per episode",
            capture_rate="1",
            committed_yield="80",
            recollection_payer="The buyer",
        ),
        spec=BARE,
        plan=CostPlan(),
        adjustment=CostAdjustment(episode_seconds=D(90), usable_episodes_only=usable_only),
        measured={},
    )
    line = cost.all_in(quote, Assumptions()).lines[0]
    assert (line.key, line.per_usable_hour) == ("capture", capture)


def test_any_format_suits_a_spec_that_names_none():
    assert rate_card.format_suits(defaults.bank(), Answers(currency="USD"), BARE) is True


@pytest.mark.parametrize("stated", [{"shifts": "0"}, {"rig_utilisation": "0"}])
def test_a_rig_that_never_works_is_a_risk(stated):
    note = risks.notes(defaults.bank(), answers(**stated), BARE, CostPlan(), "USD")[0]
    assert (note.text, note.is_risk) == ("No rig could work as stated.", True)


def test_an_audited_accuracy_in_words_is_a_gap():
    given = Answers(currency="USD", values={"qa_success_accuracy": "Very high"})
    verdict = outsourced_qa.verdict(bank_of(qa_success_accuracy="text"), given)
    assert verdict.gaps[-1] == "The audited accuracy is not given as a percentage."


def test_a_workbook_leaves_out_gates_and_a_summary_where_there_are_none():
    content = workbook.write(
        title=["Totes"],
        reference="RFP-1",
        spec=BARE,
        spec_version=1,
        bank=bank_of(arm="text"),
        currency="USD",
        gates=[],
    )
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert [tab.title for tab in book if tab.sheet_state == "visible"] == ["Answers", "Spec"]
    first_column = [cell.value for cell in book["Spec"]["A"] if cell.value]
    assert first_column == ["Totes, version 1", "Section", "Scope"]


def test_a_name_typed_in_a_workbook_does_not_stand_for_a_file():
    content = b"Key,Answer\nrfp.currency,USD\narm,Left\nreport,audit.pdf"
    filled = workbook.read(
        sheets.read(content, workbook.COLUMNS), bank_of(arm="text", report="file"), {}
    )
    assert filled.answers.values == {"arm": "Left"}
