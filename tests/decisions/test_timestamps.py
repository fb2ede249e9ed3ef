from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from core.errors import DomainError
from decisions.exports import keys
from decisions.rules import seal
from tests.decisions import authority
from tests.decisions.pdfs import sealed_page, trusting


def test_a_timestamp_stays_trusted_after_every_certificate_has_expired(clock, install_key):
    ours = authority.issue("Our authority", authority.IS_AUTHORITY)
    install_key(*authority.issue("Our purchasing", authority.SIGNS, issuer=ours))
    before = timezone.now().replace(microsecond=0)

    pdf = sealed_page()

    after = timezone.now()
    with time_machine.travel(after + timedelta(days=4000)):
        found = seal.check(pdf, trusting(ours[1], clock.root))
        unknown = seal.check(pdf, trusting(ours[1]))
    assert before <= found.timestamp <= after
    assert (found.trusted, found.timestamp_trusted) == (True, True)
    assert (unknown.trusted, unknown.timestamp_trusted) == (True, False)


def test_a_timestamp_exposes_a_seal_backdated_to_when_its_certificate_held(clock, install_key):
    ours = authority.issue("Our authority", authority.IS_AUTHORITY, days=(-9, 30))
    install_key(*authority.issue("Expired", authority.SIGNS, issuer=ours, days=(-9, -2)))
    with time_machine.travel(timezone.now() - timedelta(days=3)):
        # The HTTPS certificate is checked by the real clock.
        pdf = sealed_page()

    found = seal.check(pdf, trusting(ours[1], clock.root))

    assert (found.trusted, found.timestamp_trusted) == (False, True)


def test_the_authority_is_reached_through_the_proxy_unless_it_is_exempt(clock, monkeypatch):
    with authority.proxy(clock) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.server_port}")
        pdf = sealed_page()
        assert set(proxy.asked) == {f"127.0.0.1:{clock.server_port}"}
    assert seal.check(pdf, trusting(clock.root)).timestamp_trusted

    with pytest.raises(DomainError, match="The proxy in HTTPS_PROXY"):
        sealed_page()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert seal.check(sealed_page(), trusting(clock.root)).timestamp_trusted


def test_a_private_authority_has_to_be_named(clock, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(keys.key_path()))
    with pytest.raises(DomainError, match="no readable PEM file"):
        sealed_page()
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    with pytest.raises(DomainError, match="Its HTTPS certificate is not trusted"):
        sealed_page()

    monkeypatch.setenv("SSL_CERT_FILE", clock.ca_bundle)

    assert seal.check(sealed_page(), trusting(clock.root)).timestamp_trusted


@pytest.mark.parametrize(
    ("status", "alter", "cause"),
    [
        (503, bytes, "It answered with HTTP status 503."),
        (200, lambda reply: b"<html>", "It refused the request, or its reply is not a timestamp."),
        (
            200,
            lambda reply: reply[:-1] + bytes([reply[-1] ^ 1]),
            "Its timestamp is not valid for this file.",
        ),
    ],
    ids=["down", "no timestamp", "wrong signature"],
)
def test_a_bad_answer_stops_the_sealing_and_says_why(clock, status, alter, cause):
    clock.status, clock.alter = status, alter

    with pytest.raises(DomainError) as caught:
        sealed_page()

    assert caught.value.message == f"{seal.NO_TIMESTAMP} {cause}"
