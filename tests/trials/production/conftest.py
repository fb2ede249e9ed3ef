import tempfile
from pathlib import Path

import pytest

from tests.cast import PASSWORD
from tests.servers import wait_for
from tests.trials.production.stack import production
from tests.trials.production.world import Client, built_in


@pytest.fixture(scope="package")
def stack(shipped):
    # Not under tmp_path, which PostgreSQL's user may not enter.
    with (
        tempfile.TemporaryDirectory(prefix="tengate-stack-") as folder,
        production(Path(folder), shipped) as stack,
    ):
        yield stack


@pytest.fixture(scope="package")
def world(stack):
    """Begins as an operator does, with the link that creates the first administrator."""
    link = stack.exec.run("setup-link").stdout.strip()
    first = Client(stack.url, certificate=str(stack.certificate))
    fields = {"name": "The operator", "email": "operator@example.com", "password": PASSWORD}
    assert first.submit(link.removeprefix(stack.url), fields).url == f"{stack.url}/"
    world = built_in(stack.exec, proposals=5)
    world.setup_link = link
    return world


@pytest.fixture
def visit(stack, world):
    """`visit()` is a browser, and `visit(role)` a script that has their token."""
    yield lambda role=None: Client(
        stack.url, certificate=str(stack.certificate), token=world.tokens.get(role)
    )
    for name in stack.processes:
        print(f"--- {name}", *stack.log(name).splitlines()[-12:], sep="\n")


@pytest.fixture
def sealed_once(stack, visit, tmp_path):
    """Waits for a proposal's record, and checks that there is one, which verifies."""

    def check(proposal):
        state = "SELECT state FROM decisions_decision WHERE id = %s"
        wait_for(lambda: stack.rows(state, proposal["id"]) == [("sealed",)], "the record")
        lead, pdf = visit("lead"), tmp_path / "record.pdf"
        [record] = lead.api("GET", f"purchases/{proposal['purchase']}/records/")["results"]
        pdf.write_bytes(lead.get(f"/api/v1/records/{record['id']}/pdf/").content)
        verified = stack.exec.run("verify", pdf, "--trust", "data/keys/certificates.pem")
        assert verified.returncode == 0, verified.stdout
        entries = stack.rows(
            "SELECT count(*) FROM core_entry JOIN procurement_purchase p USING (chain_id) "
            "WHERE p.id = %s AND action = 'record.sealed'",
            proposal["purchase"],
        )
        assert entries == [(1,)]
        return record

    return check
