"""Drop-downs of purchases, offers and deliveries list the newest, however many there are."""

import pytest

from decisions.forms import new_purchases
from pilots.forms import checks
from tests.pilots import build as pilots
from tests.procurement import build


@pytest.fixture
def purchases(cast, monkeypatch):
    for module in (new_purchases, checks):
        monkeypatch.setattr(module, "MOST_CHOICES", 2)
    return [build.locked(cast, title=title) for title in ("Old", "Newer", "Newest")]


def labels(form, name):
    return [label for value, label in form.fields[name].choices if value]


def test_a_new_purchase_shares_with_one_of_the_newest(cast, purchases):
    form = new_purchases.StartForm(None, user=cast.lead, initial={})

    assert labels(form, "shares_with") == ["Newest", "Newer"]


def test_a_dataset_is_judged_by_the_spec_in_force_of_one_of_the_newest(cast, purchases):
    build.amended(cast, purchases[2])

    found = labels(checks.SpecForm(cast.lead), "spec")

    assert found == ["Newest · Version 2", "Newer · Version 1"]


def test_a_dataset_is_attached_to_one_of_the_newest_offers_or_deliveries(cast, purchases):
    for purchase in purchases:
        pilots.planned(cast, build.cleared_offer(cast, purchase))

    assert labels(checks.AttachForm(cast.lead), "to") == [
        f"{title} · Arcline Robotics · {place}"
        for title in ("Newer", "Newest")
        for place in ("New sample", "Pilot 1")
    ]
