"""How the vendor's rate card reaches the terms."""

import pytest
from django.urls import reverse

from core.errors import DomainError
from decisions.services import proposals
from procurement.rules.contract_rates import RateCard
from tests.decisions import build
from tests.procurement import build as procurement


def test_a_proposal_takes_the_offers_rates_unless_it_gives_its_own(cast, web):
    purchase = procurement.published(cast, approach="informal")
    offer = procurement.offer(cast, purchase, subtask_rate="12", setup_fee="900")

    def withdrawn():
        decision = purchase.decisions.last()
        proposals.withdraw(actor=cast.lead, decision=decision, reason="To try other rates")
        return decision.order.awards[0]

    build.proposed(cast, purchase, [offer], terms={"rate_card": None})
    offered = withdrawn()
    assert offered.terms.rate_card == RateCard(
        qa_rate=5, subtask_rate=12, subtask_share=25, setup_fee=900
    )

    pages, url = (
        web(cast.lead),
        f"{reverse('decision_propose', args=[purchase.pk])}?offer={offer.pk}",
    )
    form = pages.get(url).context["form"]
    typed = {field.name: field.value() for field in form if field.value() is not None}
    pages.post(url, typed | {"reason": build.REASON, f"rates-{offer.pk}-setup_fee": ""})

    waived = withdrawn()
    assert waived.terms.rate_card == offered.terms.rate_card.model_copy(update={"setup_fee": 0})
    assert round(offered.cost.total - waived.cost.total, 2) == 900


@pytest.mark.parametrize("name", ["language_share", "storage_share"])
def test_a_percentage_too_small_for_a_quote_is_refused_by_name(name):
    with pytest.raises(DomainError, match=f"{name}: This percentage is too small"):
        RateCard.parse({name: "1e-40"})
