from datetime import date, timedelta

import pytest
from django.utils import timezone

from procurement.rules import needs
from procurement.selectors import defaults, spec_draft
from procurement.services import purchases, specs
from tests.procurement.reading import words

DAY = date(2020, 4, 19)


def due_on_the_day(key="teleoperated"):
    given = needs.Needs(key, needed_by=DAY)
    return needs.filled_spec(given, defaults.starter(key), "hybrid", date(2020, 1, 1))


@pytest.mark.parametrize("key", defaults.STARTERS)
def test_the_deadline_of_every_starter_is_found_from_the_day_after(key):
    spec = due_on_the_day(key)

    assert needs.past_deadlines(spec, DAY) == []
    assert [day for _, day in needs.past_deadlines(spec, date(2020, 4, 20))] == [DAY]


def test_words_that_are_not_a_date_are_no_deadline():
    spec = defaults.starter("teleoperated")
    text = "Finish by 31 February 2020. Recorded by 12 operators 2019."
    spec = spec.model_copy(
        update={"sections": [spec.sections[0].model_copy(update={"text": text})]}
    )

    assert needs.past_deadlines(spec, DAY) == []


@pytest.mark.parametrize("page", ["edit", "publish"])
def test_the_lead_is_warned_of_a_deadline_that_has_passed(cast, web, page):
    purchase = purchases.start(actor=cast.lead, title="Totes", spec=due_on_the_day())

    text = words(web(cast.lead).get(f"/purchases/{purchase.pk}/spec/{page}/"))

    assert "The deadline under “Volume and schedule”, 19 Apr 2020, has passed." in text


@pytest.mark.parametrize(("approach", "warnings"), [("hybrid", 1), ("informal", 0)])
def test_a_deadline_before_the_usual_contract_is_questioned_until_it_is_published(
    cast, approach, warnings
):
    today = timezone.localdate()
    given = needs.Needs("teleoperated", needed_by=today + timedelta(weeks=3))
    spec = needs.filled_spec(given, defaults.starter("teleoperated"), approach, today)
    purchase = purchases.start(actor=cast.lead, title="Totes", spec=spec, approach=approach)

    found = spec_draft.deadline_warnings(purchase)

    assert ["can take 5 weeks" in each for each in found] == [True] * warnings
    specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    assert spec_draft.deadline_warnings(purchase) == []
