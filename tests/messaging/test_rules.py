"""Pure functions: nothing here opens a socket."""

import socket

import pytest

from core.errors import DomainError
from messaging.exports import posting
from messaging.rules import addresses, mentions

PEOPLE = [
    mentions.Candidate(1, "Lead", "lead@example.com"),
    mentions.Candidate(2, "Lead (QA)", "qa@example.com"),
    mentions.Candidate(3, "Première scorer", "one@example.com"),
    mentions.Candidate(4, "Second scorer", "two@example.com"),
    mentions.Candidate(5, "Second reviewer", "three@example.com"),
]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("@lead, look. @Lead!", [1]),
        ("(@Lead (QA)) and @PREMIÈRE's note", [2, 3]),
        ("@two@example.com. @Second  reviewer", [4, 5]),
        ("Ask sales@lead.example, @leader, @lead-time, 30 h @ 40", []),
    ],
)
def test_whom_a_text_mentions(text, found):
    assert mentions.find(text, PEOPLE, range(6)) == found


def test_a_name_that_fits_two_is_not_guessed_at():
    with pytest.raises(DomainError, match="fits several people"):
        mentions.find("@Second please", PEOPLE, range(6))


@pytest.mark.parametrize(
    "ip",
    [
        *("127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"),
        "2002:a00:1::",
    ],
)
def test_an_address_that_is_not_public_gets_no_socket(ip):
    assert not addresses.is_public(ip)
    with pytest.raises(posting.NotPublic):
        posting.public_socket((socket.AF_INET, socket.SOCK_STREAM, 0, "", (ip, 443)))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://hooks.example/x", "https://"),
        ("hooks.example/x", "whole address"),
        ("ftp://hooks.example/x", "whole address"),
        ("https://a:b@hooks.example/", "user name"),
        ("https://hooks.example:99999/", "port"),
        ("https://hooks.example/a\nb", "without spaces"),
        ("https://hooks.example/" + "a" * 1000, "at most 1,000"),
        *(
            (f"https://{host}/", "not on the public internet")
            for host in ("localhost", "a.localhost", "10.0.0.1", "[::1]", "127.1", "2130706433")
        ),
    ],
)
def test_a_refused_address_names_its_cause(url, cause):
    with pytest.raises(DomainError, match=cause):
        addresses.host_of(url, [])


def test_public_hosts_and_those_that_the_operator_lists_are_allowed():
    assert addresses.host_of("https://Hooks.Example:8443/x?y=1", []) == "hooks.example"
    assert addresses.host_of("http://ci:8080/x", ["ci"]) == "ci"
    assert all(map(addresses.is_public, ["93.184.215.14", "2600::1", "64:ff9b::5db8:d70e"]))
