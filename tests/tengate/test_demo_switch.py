import pytest

from tengate.demo import marker

LOCAL = {"HTTP_HOST": "127.0.0.1:8000"}


@pytest.fixture
def demo(cast, settings, tmp_path):
    settings.DATA_DIR, settings.ON_LOOPBACK = tmp_path, True
    marker.write([cast.lead.email, cast.scorer1.email])


def switches(client, email="lead@example.com", **request):
    offered = "This is a demo" in client.get("/accounts/login/", **LOCAL | request).text
    client.post("/demo/switch/", {"email": email}, **LOCAL | request)
    return offered, client.get("/").status_code == 200


def test_a_demo_on_loopback_lets_you_be_any_of_its_people(demo, client):
    assert switches(client) == (True, True)


def test_somebody_invited_to_a_demo_later_cannot_be_switched_to(demo, client):
    assert switches(client, "approver@example.com") == (True, False)


def test_a_real_workspace_has_no_switch(cast, settings, client):
    settings.ON_LOOPBACK = True

    assert switches(client) == (False, False)


def test_a_demo_that_listens_on_the_network_has_no_switch(demo, settings, client):
    settings.ON_LOOPBACK = False

    assert switches(client) == (False, False)


@pytest.mark.parametrize(
    "request_",
    [
        {"REMOTE_ADDR": "192.0.2.1"},
        {"HTTP_X_FORWARDED_FOR": "192.0.2.1"},
        {"HTTP_HOST": "testserver"},
    ],
    ids=["another machine", "a proxy", "another name"],
)
def test_a_request_from_elsewhere_has_no_switch(demo, client, request_):
    assert switches(client, **request_) == (False, False)
