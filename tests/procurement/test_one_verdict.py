"""An offer has one verdict, which every page and reply shows."""

import random
import re
from contextlib import suppress

import pytest
from django.urls import reverse

from core.errors import DomainError
from procurement.exports import gate_files
from procurement.models import Offer
from procurement.services import flags, gates
from tests.procurement import build

WORDS = {
    "Proceed": "proceed",
    "In the running": "proceed",
    "Hold": "hold",
    "On hold": "hold",
    "Do not proceed": "do_not_proceed",
    "Out of the running": "do_not_proceed",
}


@pytest.fixture
def offer(cast):
    return build.cleared_offer(cast, build.locked(cast))


@pytest.fixture
def shown(cast, web, api, offer):
    """`shown()` gives the one outcome that all the places agree on."""
    browser, program = web(cast.lead), api(cast.lead)
    pages = [reverse(n, args=[offer.purchase_id]) for n in ("gates", "comparison", "decision")]
    pages += [reverse(name, args=[offer.pk]) for name in ("offer", "gate_review")]

    def outcome():
        found = {}
        for page in pages:
            words = re.findall(r'class="status[^>]*> ?([^<]*?) ?<', browser.get(page).text)
            [found[page]] = {WORDS[word] for word in words if word in WORDS}
        path = f"/api/v1/offers/{offer.pk}"
        found["gates"] = program.get(f"{path}/gates/").json()["verdict"]["outcome"]
        found["standing"] = program.get(f"{path}/standing/").json()["outcome"]
        found["file"] = gate_files.document(Offer.objects.get(pk=offer.pk)).outcome
        assert len(set(found.values())) == 1, found
        return found["gates"]

    return outcome


def decide_flag(cast, offer, *, confirmed):
    revision = sum(each.revision for each in offer.flag_decisions.all())
    decision = {"confirmed": confirmed, "reason": "They said so", "revision": revision}
    flags.decide(actor=cast.lead, offer=offer, flag="no_pilot", **decision)


def test_a_confirmed_ending_flag_puts_the_offer_out_everywhere(cast, offer, shown):
    assert shown() == "proceed"
    decide_flag(cast, offer, confirmed=True)

    assert shown() == "do_not_proceed"


def test_a_stale_required_gate_holds_the_offer_everywhere(cast, offer, shown):
    build.amended(cast, offer.purchase)

    assert shown() == "hold"


@pytest.mark.parametrize("seed", range(2))
def test_the_places_agree_after_any_sequence_of_actions(cast, offer, shown, seed):
    chance = random.Random(seed)

    def judge():
        gate, result = chance.choice([2, 3, 7]), chance.choice(["pass", "pass", "partial", "fail"])
        revision = offer.judgements.get(gate=gate).revision
        judgement = {"result": gates.rules.Result(result), "note": "Seen", "revision": revision}
        gates.judge(actor=cast.lead, offer=offer, gate=gate, **judgement)

    possible = [
        judge,
        lambda: decide_flag(cast, offer, confirmed=chance.random() < 0.5),
        lambda: build.amended(cast, offer.purchase, value=str(chance.randint(2, 9))),
        lambda: gates.reconfirm(actor=cast.lead, offer=offer),
    ]
    seen = {shown()}
    for action in chance.sample(possible * 2, 8):
        with suppress(DomainError):
            action()
        seen.add(shown())

    assert len(seen) > 1
