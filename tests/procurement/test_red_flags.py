import pytest

from core.errors import DomainError, StaleEdit
from procurement.progress import gates as progress
from procurement.rules import checklist
from procurement.rules import flags as rules
from procurement.rules.questions import Answers, Bank
from procurement.selectors import defaults, offer_eligibility, red_flags
from procurement.services import flags, offers
from tests.procurement import build

RESALE = {"reuse_rights": "Unrestricted reuse and resale"}


def answered(withheld=(), **values):
    answers = Answers(currency="USD", values=build.ANSWERS | values, withheld=withheld)
    return answers.checked(defaults.bank())


def revise(cast, offer, **values):
    number = offer.current.number
    offers.enter_answers(
        actor=cast.lead, offer=offer, answers=answered(**values), replaces=number, reason="Agreed"
    )


def states(offer):
    return {line.flag.key: line.state for line in red_flags.raised(offer)}


@pytest.mark.parametrize(
    ("answers", "suggested"),
    [
        ({}, []),
        ({"price_basis": "Only quoted after a sales call"}, ["hidden_prices"]),
        ({"capture_rate": "", "withheld": ["rates"]}, ["hidden_prices"]),
        ({"pilot_offered": "No"}, ["no_pilot"]),
        ({"delivery_format": ["Our own format only"]}, ["proprietary_format"]),
        ({"consent_records": "Not at all"}, ["no_consent_records"]),
        ({"consent_records": "Not at all because faces are blurred"}, ["blurring_for_consent"]),
        ({"control_rate": ""}, ["unnamed_robot"]),
        ({"rig_count": ""}, ["headline_volume"]),
    ],
)
def test_answers_suggest_flags(answers, suggested):
    found = rules.suggested(defaults.bank(), answered(**answers), needs_actions=True)
    assert list(found) == suggested


def test_the_shipped_banks_name_only_known_flags():
    for file in (defaults.DATA / "questions").iterdir():
        bank = Bank.from_yaml(file.read_bytes())
        assert rules.catalogue(defaults.flags(), bank) == defaults.flags(), file.name


def test_more_than_one_unanswered_item_warns():
    def gaps(**values):
        filled = checklist.fill(defaults.bank(), answered(**values))
        return [item.title for item in filled.unanswered], filled.warns

    assert gaps() == ([], False)
    assert gaps(qa_rate="") == (["Itemised rates"], False)
    assert gaps(qa_rate="", residency="") == (
        ["Itemised rates", "Format, residency and egress"],
        True,
    )


def test_an_ending_flag_holds_an_offer_until_it_is_decided(cast, api):
    offer = build.cleared_offer(cast, build.locked(cast), robot="", **RESALE)
    client, url = api(cast.lead), f"/api/v1/offers/{offer.pk}/"

    def decide(flag, confirmed, revision=0):
        body = {"confirmed": confirmed, "reason": "Read the licence", "revision": revision}
        assert client.put(f"{url}flags/{flag}/", body, format="json").status_code == 200
        found = client.get(f"{url}standing/").json()
        return found["excluded"], found["held"]

    steps = [step.text for step in progress.stage(offer.purchase).steps]
    assert steps == ["Decide on the red flags for Arcline Robotics"]
    held = ["On hold until the red flag “Broad reuse rights” is decided"]
    assert decide("unnamed_robot", True) == ([], held)
    assert decide("broad_reuse", True) == (["Has the red flag “Broad reuse rights”"], [])
    assert progress.stage(offer.purchase).summary == "1 failed"
    assert decide("broad_reuse", False, revision=1) == ([], [])


def test_a_dismissal_covers_only_the_answers_that_it_saw(cast):
    offer = build.offer(cast, build.locked(cast), robot="", **RESALE)
    decision = {"actor": cast.lead, "offer": offer, "reason": "Asked them"}
    flags.decide(flag="unnamed_robot", confirmed=False, **decision)
    flags.decide(flag="broad_reuse", confirmed=True, **decision)

    revise(cast, offer, robot="", control_rate="")

    assert states(offer) == {"broad_reuse": "confirmed", "unnamed_robot": "suggested"}
    assert [line.answers_changed for line in red_flags.raised(offer)] == [True, True]
    assert [line.document.reason for line in red_flags.raised(offer)] == ["Asked them", ""]


def test_without_gates_only_a_confirmed_flag_blocks(cast):
    offer = build.offer(cast, build.published(cast, approach="informal"), **RESALE)
    assert offer_eligibility.eligibility(offer) == offer_eligibility.Eligibility([], [], [])
    decision = {"actor": cast.lead, "offer": offer, "flag": "no_pilot"}
    with pytest.raises(DomainError, match="Give the reason"):
        flags.decide(confirmed=True, reason=" ", **decision)
    with pytest.raises(DomainError, match="nothing to dismiss"):
        flags.decide(confirmed=False, reason="Fine", **decision)

    flags.decide(confirmed=True, reason="Refused on a call", **decision)

    assert offer_eligibility.eligibility(offer).excluded == ["Has the red flag “No paid pilot”"]
    with pytest.raises(StaleEdit):
        flags.decide(confirmed=False, reason="From an old tab", **decision)
