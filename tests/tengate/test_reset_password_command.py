from click.testing import CliRunner

from core import access
from tengate.cli import main
from tests.procurement import build


def test_a_locked_out_person_gets_a_link_and_their_purchases_are_told(cast):
    purchase = build.started(cast)

    done = CliRunner().invoke(main, ["reset-password", "Lead@example.com"])

    assert access.access_link(done.stdout.strip().split("/")[-2]).person == cast.lead
    assert purchase.chain.entries.last().actor_name == "The server's operator"


def test_an_unknown_address_is_named(cast):
    done = CliRunner().invoke(main, ["reset-password", "nobody@example.com"])

    assert (done.exit_code, done.stderr) == (
        2,
        "Error: Nobody has the address nobody@example.com.\n",
    )
