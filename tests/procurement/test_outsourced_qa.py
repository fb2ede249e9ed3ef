import pytest

from procurement.rules import outsourced_qa
from procurement.rules.questions import Answers
from procurement.selectors import defaults
from procurement.services import banks, offers
from tests.procurement import build
from tests.procurement.reading import words

BANK = defaults.bank("outsourced-qa")
IN_WRITING = {
    "qa_catalogue": "checks.pdf",
    "qa_sync_limit": "10",
    "qa_review_share": "15",
    "qa_success_accuracy": "95",
    "qa_yield": "85",
    "qa_reaudit": "Yes",
}


@pytest.mark.parametrize(
    ("change", "gaps"),
    [
        ({}, []),
        ({"qa_success_accuracy": "94.99"}, ["The audited accuracy is 94.99%, under 95%."]),
        ({"qa_reaudit": "No"}, ["The right to re-audit is not granted."]),
        ({"qa_catalogue": "", "qa_check_count": "9"}, ["The catalogue of checks: not stated."]),
        ({"qa_sync_limit": ""}, ["Thresholds: not stated."]),
        ({"qa_review_share": ""}, ["The review rate: not stated."]),
        ({"qa_success_accuracy": ""}, ["The audited accuracy of success labels: not stated."]),
        ({"qa_yield": ""}, ["The yield: not stated."]),
        ({"qa_reaudit": ""}, ["The right to re-audit: not stated."]),
    ],
)
def test_qa_is_verifiable_only_with_all_six_in_writing_and_95_percent(change, gaps):
    answers = Answers(currency="USD", values=IN_WRITING | change).checked(BANK)
    verdict = outsourced_qa.verdict(BANK, answers)
    assert (verdict.is_verifiable, verdict.gaps) == (not gaps, gaps)


def test_a_purchase_that_asks_nothing_about_qa_has_no_verdict():
    assert outsourced_qa.verdict(defaults.bank(), Answers(currency="USD")) is None


def test_the_verdict_is_on_the_offers_page_and_in_the_api(cast, web, api):
    purchase = build.published(cast, approach="informal")
    bank = BANK.model_copy(update={"questions": BANK.questions[1:]})
    revision = banks.questions_revision(purchase)
    banks.set_questions(actor=cast.lead, purchase=purchase, bank=bank, revision=revision)
    offer = offers.add_vendor(actor=cast.lead, purchase=purchase, name="Arcline")
    values = {key: value for key, value in IN_WRITING.items() if key != "qa_catalogue"}
    offers.enter_answers(
        actor=cast.lead, offer=offer, answers=Answers(currency="USD", values=values)
    )

    gap = "The catalogue of checks: not asked."
    assert f"Not verifiable {gap}" in words(web(cast.viewer).get(offer.get_absolute_url()))
    standing = api(cast.viewer).get(f"/api/v1/offers/{offer.pk}/standing/").json()
    assert standing["outsourced_qa"] == {"is_verifiable": False, "gaps": [gap]}
