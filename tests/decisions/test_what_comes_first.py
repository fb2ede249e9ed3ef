"""The decision's pages show what needs attention, and fold the rest away."""

from django.urls import reverse

from procurement.rules.questions import Answers
from procurement.services import offers as offer_services
from tests.decisions import build
from tests.procurement.build import ANSWERS


def keys(table):
    return [row.requirement.key for row in table.rows]


def names(fields):
    return [field.name.rpartition("-")[2] for field in fields]


def test_a_missed_limit_is_shown_and_the_other_requirements_are_folded(cast, web):
    purchase, (offer,) = build.informal(cast)
    lead, url = web(cast.lead), reverse("decision", args=[purchase.pk])
    before = lead.get(url)
    assert "No missed limit or contradicted claim has been found." in before.text
    every = keys(before.context["other_requirements"])
    answers = Answers(currency="USD", values=ANSWERS | {"label_accuracy": "80"})
    offer_services.enter_answers(
        actor=cast.lead, offer=offer, answers=answers, reason="A call", replaces=1
    )

    page = lead.get(url)

    assert keys(page.context["findings"]) == ["label_accuracy"]
    every.remove("label_accuracy")
    assert keys(page.context["other_requirements"]) == every
    assert f"Other requirements ({len(every)})" in build.words(page)


def test_a_charge_is_folded_until_it_has_a_rate_or_an_error(cast, web):
    purchase, (offer,) = build.informal(cast)
    lead = web(cast.lead)
    url = reverse("decision_propose", args=[purchase.pk], query={"offer": offer.pk})
    page = lead.get(url)
    assert names(page.context["form"].rate_groups()[offer.pk].charged) == ["qa_rate"]
    typed = {f"rates-{offer.pk}-mask_rate": "20", f"rates-{offer.pk}-subtask_share": "101"}

    refused = lead.post(url, build.form_values(page) | typed)

    charged, others = map(names, refused.context["form"].rate_groups()[offer.pk])
    assert charged == ["qa_rate", "subtask_rate", "subtask_share", "mask_rate", "mask_share"]
    assert others == [
        "language_rate",
        "language_share",
        "storage_share",
        "egress_price",
        "setup_fee",
    ]


def test_with_no_other_approver_the_lead_is_sent_to_the_team(cast, web):
    decision = build.proposed(cast, *build.informal(cast))

    page = web(cast.lead).get(reverse("decision_replace_signer", args=[decision.pk]))

    assert "There is no other approver" in page.text
    assert "Replace the approver" not in page.text
