"""A document may gain a field with a default. test_upgrade.py gives one to every document."""

import json

import pytest

from core import canonical
from core.documents import Document
from core.errors import StaleEdit
from decisions.exports import keys, printing
from decisions.models import Decision
from decisions.rules import risks
from decisions.rules.award import Proposal
from decisions.rules.snapshot import SignedContent
from decisions.selectors import decision_content
from scorecards.rules import marks
from tests.decisions import build, pdfs
from tests.releases import python_names


class Mark(marks.Mark):
    """As a later version might define it."""

    confidence: int = 3


def test_a_later_field_is_hashed_only_when_it_is_used():
    released = '{"price":[{"mark":4,"note":""}]}'

    assert canonical.dumps({"price": [Mark(mark=4)]}) == released
    assert canonical.dumps(Mark(confidence=1)) == '{"confidence":1,"mark":null,"note":""}'


def test_the_first_fields_are_those_of_one_class_each():
    """A class that is renamed needs its new name in core/first_fields.json."""
    python_names.present()

    for name, fields in canonical.FIRST_FIELDS.items():
        [cls] = [each for each in Document.__subclasses__() if each.__name__ == name] or [None]
        assert cls, f"No document is named {name}."
        assert set(fields) <= set(cls.model_fields), name


@pytest.fixture
def decision(cast, monkeypatch):
    monkeypatch.setattr(printing, "RECORD", printing.PAGE_ONE)
    return build.proposed(cast, *build.informal(cast))


def test_a_later_field_that_comes_into_use_voids_a_waiting_proposal(cast, decision, monkeypatch):
    class Basis(decision_content.Basis):
        budget: int = 0

    class DecisionContent(decision_content.DecisionContent):
        basis: Basis

    monkeypatch.setattr("decisions.models.DecisionContent", DecisionContent)
    monkeypatch.setattr(decision_content, "DecisionContent", DecisionContent)
    monkeypatch.setattr(decision_content, "Basis", Basis)
    assert decision_content.change_since(Decision.objects.get()) == ""
    monkeypatch.setattr(decision_content, "Basis", lambda **fields: Basis(**fields, budget=9))

    with pytest.raises(StaleEdit, match="void"):
        build.sign(cast.approver, Decision.objects.get())


def test_the_record_holds_the_signed_text_though_words_and_parsing_change(decision, monkeypatch):
    def parse(data):
        content = validate(data)
        tidied = Proposal.parse(content.proposal.to_json() | {"reason": "Tidied"})
        return content.model_copy(update={"proposal": tidied})

    validate = SignedContent.model_validate
    monkeypatch.setattr(SignedContent, "model_validate", parse)
    monkeypatch.setattr(risks, "of", lambda *inputs: ["In other words."])

    pdf = build.read(build.seal(decision).file)

    assert pdfs.attached(pdf)["snapshot.json"]["content"] == json.loads(decision.text)
    assert pdfs.verify(pdf, keys.certificate_path()) == pdfs.GOOD
