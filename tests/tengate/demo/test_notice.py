import pytest

from procurement.models import Role
from procurement.selectors import defaults
from procurement.services import purchases
from tengate.demo import status

SCALE = "about one minute"
FOUND = status.Highlight(title="A pilot", text="Inspection found 66 ms.", path="/deliveries/2/")


@pytest.fixture
def purchase(cast, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return purchases.start(actor=cast.lead, title="Totes", spec=defaults.starter("annotation"))


def page(client, person, path="/"):
    client.force_login(person)
    return " ".join(client.get(path).text.split())


def test_a_real_workspace_has_no_notice(cast, purchase, client):
    assert "demo-notice" not in page(client, cast.lead)


def test_every_page_states_the_scale_and_says_that_more_is_coming(cast, purchase, client):
    status.write(status.Status(purchase=purchase.pk, note="Sealing"))

    for path in ("/", purchase.get_absolute_url()):
        text = page(client, cast.lead, path)
        assert SCALE in text
        assert "still filling in" in text
        assert "Sealing…" in text


@pytest.mark.parametrize("state", ["filling", "complete", "stopped"])
def test_home_renews_the_notice_only_while_the_demo_fills_in(cast, purchase, client, state):
    status.write(status.Status(purchase=purchase.pk, state=state))

    text = page(client, cast.lead)

    assert ('hx-select="#demo-notice"' in text) == (state == "filling")
    assert ("stopped before it was complete" in text) == (state == "stopped")


def test_the_highlights_are_for_those_who_may_read_the_whole_purchase(cast, purchase, client):
    status.write(status.Status(purchase=purchase.pk, state="complete", highlights=(FOUND,)))
    purchase.memberships.create(person=cast.viewer, role=Role.FINANCE)

    seen = [page(client, person) for person in (cast.lead, cast.viewer, cast.outsider)]

    assert [FOUND.text in text for text in seen] == [True, False, False]
    assert [SCALE in text for text in seen] == [True, True, True]
