"""A record or a waiting proposal is recomputed by the methods of its own version of the rules."""

import gzip
import json
from decimal import Decimal

import pytest

from core.errors import DomainError
from core.rules import versions
from decisions.exports import keys, printing
from decisions.rules import recompute
from decisions.selectors import decision_content
from decisions.services import proposals
from pilots.rules import metrics
from procurement.rules import cost
from tests.decisions import build, example, pdfs
from tests.releases import methods
from tests.releases.surface import RELEASES

SAMPLE = (pdfs.SAMPLE / "record.pdf").read_bytes(), pdfs.SAMPLE / "certificates.pem"
NEXT = versions.LATEST + 1


@pytest.fixture(autouse=True)
def short_records(monkeypatch):
    monkeypatch.setattr(printing, "RECORD", printing.PAGE_ONE)


def changes(release):
    kept = json.loads(gzip.decompress((release / "methods.json.gz").read_bytes()))
    with versions.using(kept["rules"]):
        return list(methods.changes(kept["cases"]))


def upgrade(monkeypatch, *, keeps_earlier=True):
    """To rules under which every rate costs a tenth more, and no pilot passes."""
    all_in, evaluate = cost.all_in, metrics.evaluate

    def is_earlier():
        return keeps_earlier and versions.current() < NEXT

    def dearer(quote: cost.Quote, assumptions: cost.Assumptions) -> cost.Cost:
        if quote.rate and not is_earlier():
            quote = quote.model_copy(update={"rate": quote.rate * Decimal("1.1")})
        return all_in(quote, assumptions)

    def stricter(inputs):
        result = evaluate(inputs)
        return result if is_earlier() else result.model_copy(update={"verdict": "fail"})

    monkeypatch.setattr(versions, "LATEST", NEXT)
    monkeypatch.setattr(cost, "all_in", dearer)
    monkeypatch.setattr("pilots.rules.record.evaluate", stricter)


def verified(record):
    return pdfs.verify_here(build.read(record.file), keys.certificate_path())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_methods_give_what_they_gave_in_the_release(release):
    """If this fails, see "Changing a method" in docs/releases.md."""
    assert changes(release) == []


def test_a_method_that_forgets_its_earlier_version_is_noticed(monkeypatch):
    upgrade(monkeypatch, keeps_earlier=False)

    assert "cost:all_in, case 0" in "\n".join(changes(RELEASES[0]))
    assert pdfs.verify_here(*SAMPLE)[1] == [True, True, False]


def test_the_sample_still_verifies_when_a_later_version_changes_methods(monkeypatch):
    upgrade(monkeypatch)

    assert pdfs.verify_here(*SAMPLE) == pdfs.GOOD
    assert changes(RELEASES[0]) == []


def test_a_waiting_proposal_keeps_its_rules_and_the_next_takes_the_new(cast, monkeypatch):
    purchase, offers = build.informal(cast)
    waiting = build.proposed(cast, purchase, offers)
    upgrade(monkeypatch)

    first = build.seal(waiting)
    purchase.refresh_from_db()
    proposals.reopen(actor=cast.lead, purchase=purchase, reason="New rules")
    second = build.sealed(cast, purchase, offers, terms={"price": 40})

    assert [each.decision.rules for each in (first, second)] == [NEXT - 1, NEXT]
    assert first.decision.order.awards[0].terms == second.decision.order.awards[0].terms
    assert first.decision.order.total < second.decision.order.total
    assert verified(first) == verified(second) == pdfs.GOOD


def test_a_pilot_keeps_the_rules_that_judged_it_in_a_later_proposal(cast, monkeypatch):
    purchase, offers = example.evidence(cast)
    upgrade(monkeypatch)

    content = build.proposed(cast, purchase, offers[:1]).content

    pilot = content.basis.pilots.attempts[0]
    assert (content.rules, pilot.rules, pilot.result.verdict) == (NEXT, NEXT - 1, "pass")


def test_a_purchase_reopened_under_earlier_rules_can_keep_its_record(cast, monkeypatch):
    purchase, offers = build.informal(cast)
    build.sealed(cast, purchase, offers)
    proposals.reopen(actor=cast.lead, purchase=purchase, reason="A doubt")
    upgrade(monkeypatch)

    proposals.keep_record(actor=cast.lead, purchase=purchase)

    assert purchase.state == "decided"


def test_a_proposal_under_unknown_rules_says_so_and_is_not_voided(cast, monkeypatch):
    with monkeypatch.context() as later:
        upgrade(later)
        decision = build.proposed(cast, *build.informal(cast))

    with pytest.raises(DomainError, match=f"with version {NEXT} of the rules") as caught:
        build.sign(cast.approver, decision)

    decision.refresh_from_db()
    assert (decision.state, decision_content.change_to_show(decision)) == (
        "proposed",
        caught.value.message,
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": NEXT, "annex": {}}, f"later version of Tengate, with version {NEXT} of the"),
        ({"annex": {}}, recompute.NEWER),
        ({"rules": 0}, "There is no version 0 of the rules."),
        ({"rules": "one"}, "The attached inputs cannot be used"),
    ],
)
def test_a_record_that_this_version_cannot_recompute_says_why(change, message):
    attached = pdfs.attached(SAMPLE[0])
    attached["snapshot.json"]["content"] |= change

    [fault] = recompute.faults({name: json.dumps(it).encode() for name, it in attached.items()})

    assert message in fault
