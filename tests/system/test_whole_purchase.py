"""One purchase from spec to sealed record: separate people, real browsers, `tengate serve`.

Tengate is installed as it ships, so a library that only the tests bring cannot hide a gap.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import sign_in
from tests.cast import NAMES, PASSWORD
from tests.decisions import steps as decision
from tests.inspection import deliveries
from tests.pilots import build as pilot_sheets
from tests.pilots import steps as pilot
from tests.procurement import gate_steps, offer_steps, spec_steps
from tests.scorecards import steps as scoring
from tests.scorecards.build import EXAMPLE
from tests.system.installation import empty_workspace

TITLE = "Banana to plate"
WINNER, KNOCKED_OUT, RUNNER_UP = EXAMPLE
TEAM = {"lead": "", "scorer1": "Scorer", "scorer2": "Scorer", "approver": "Approver"}


@pytest.fixture
def workspace(tmp_path, shipped):
    with empty_workspace(tmp_path, str(shipped / "tengate")) as workspace:
        yield workspace


@pytest.fixture
def delivery(request, tmp_path):
    """The zipped delivery and its number of episodes: a real recording, where there is one."""
    if os.environ.get("TENGATE_RECORDINGS") or os.environ.get("CI"):
        folder = request.getfixturevalue("recordings") / "cr5"
        return Path(shutil.make_archive(tmp_path / "cr5", "zip", folder)), 12
    return deliveries.zipped(deliveries.delivery(tmp_path / "generated", episodes=6)), 6


def set_up(page, link):
    page.goto(link)
    page.get_by_label("Your name").fill(NAMES["admin"])
    page.get_by_label("Email").fill("admin@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_text("Yours is the only account.")).to_be_visible()


def invite(page, key, name=None):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="People").click()
    page.get_by_role("link", name="Invite somebody").click()
    page.get_by_label("Name").fill(name or NAMES[key])
    page.get_by_label("Email").fill(f"{key}@example.com")
    page.get_by_role("button", name="Create invitation").click()
    return page.get_by_label("Link").input_value()


def join(page, link):
    page.goto(link)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Set password").click()
    expect(page.get_by_role("heading", name="Waiting for you")).to_be_visible()
    return page


def add_to_team(page, name, role):
    scoring.open_stage(page, "Team")
    page.get_by_label("Person").select_option(label=name)
    page.get_by_role("checkbox", name=re.compile(f"^{role}")).check()
    page.get_by_role("button", name="Add to the team").click()
    expect(page.get_by_text(f"{name} is on the team.")).to_be_visible()


def follow_home(page, step):
    """Somebody who comes rarely finds their step on the home page."""
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Home").click()
    page.get_by_role("link", name=step).click()


def publish_spec_and_name_team(lead):
    spec_steps.start_purchase(lead, TITLE)
    for requirement, limit in {"Control rate": "10", "Frame rate": "10", "Cameras": "1"}.items():
        spec_steps.set_limit(lead, requirement, limit)
    spec_steps.publish(lead)
    for key, role in TEAM.items():
        if role:
            add_to_team(lead, NAMES[key], role)


def enter_offers_and_pass_gates(lead):
    scoring.lock_criteria(lead)
    for vendor in EXAMPLE:
        offer_steps.add_vendor(lead, vendor)
        offer_steps.type_in_offer(lead, vendor)
        gate_steps.clear_gates(lead, vendor)


def score_and_shortlist(lead, first, second):
    scoring.start_round(lead)
    doubting = EXAMPLE | {WINNER: [4, 4, 3, *EXAMPLE[WINNER][3:]]}
    for scorer, marks in ((first, EXAMPLE), (second, doubting)):
        scoring.open_scoring(lead, "Ranking")
        expect(lead.get_by_role("main")).not_to_contain_text("78.8")
        follow_home(scorer, "Declare")
        scoring.declare(scorer)
        scoring.mark_and_submit(scorer, marks)
    scoring.reconcile(first, WINNER, {"Calibration and sync": 5})
    for scorer in (first, second):
        for vendor in EXAMPLE:
            scoring.confirm(scorer, vendor)
    scoring.open_scoring(lead, "Ranking")
    expect(lead.get_by_role("row", name=WINNER).first).to_contain_text("78.8")
    expect(lead.get_by_role("row", name=RUNNER_UP).first).to_contain_text("77.8")
    expect(lead.get_by_role("checkbox", name=KNOCKED_OUT)).to_have_count(0)
    scoring.shortlist(lead, [WINNER])


def run_pilot(delivery, lead):
    archive, episodes = delivery
    pilot.plan(lead, WINNER)
    pilot.upload(lead, archive)
    expect(lead.get_by_role("progressbar").first).to_be_visible()
    pilot.wait_for_inspection(lead)
    pilot.import_labels(lead, pilot_sheets.labels_sheet())
    pilot.import_trials(lead, pilot_sheets.trials_sheet())
    pilot.log_loader_time(lead)
    waived = pilot.waive_all(lead)
    pilot.expect_verdict(lead, "passes")
    for figure in ("100.0", "97.3", "+20.0"):
        expect(lead.get_by_role("main")).to_contain_text(figure)
    if episodes == 12:
        # The recording's camera runs about 80 ms late, which must not pass quietly.
        assert "Camera-to-joint offset" in waived


def propose_and_sign_in_a_new_session(tmp_path, lead, approver):
    decision.propose(lead, [WINNER])
    approver.context.clear_cookies()
    sign_in(approver, "approver@example.com", PASSWORD)
    follow_home(approver, "Sign")
    decision.sign(approver, PASSWORD)
    return decision.download_record(approver, tmp_path / "record.pdf")


def verify_and_tamper(installation, record):
    workspace = installation.workspace
    certificate = workspace.folder / "data/keys/certificates.pem"
    accepted = workspace.run("verify", record, "--trust", certificate, "--json")
    assert accepted.returncode == 0, accepted.stdout + accepted.stderr
    checks = json.loads(accepted.stdout)
    assert (checks["intact"], checks["trusted"], checks["recomputed"]) == (True, True, True)

    changed = bytearray(record.read_bytes())
    changed[len(changed) // 3] ^= 1
    record.write_bytes(changed)
    refused = workspace.run("verify", record, "--trust", certificate, "--json")
    assert (refused.returncode, json.loads(refused.stdout)["intact"]) == (1, False)


def from_set_up_to_record(installation, new_page, delivery, tmp_path):
    """Returns the administrator's browser, the lead's, and the downloaded record."""
    admin = new_page(installation.url)
    set_up(admin, installation.setup_link)
    lead, first, second, approver = (
        join(new_page(installation.url), invite(admin, key)) for key in TEAM
    )

    publish_spec_and_name_team(lead)
    enter_offers_and_pass_gates(lead)
    score_and_shortlist(lead, first, second)
    run_pilot(delivery, lead)
    return admin, lead, propose_and_sign_in_a_new_session(tmp_path, lead, approver)


def test_a_team_takes_a_purchase_from_spec_to_sealed_record(
    installation, new_page, delivery, tmp_path
):
    *_, record = from_set_up_to_record(installation, new_page, delivery, tmp_path)

    verify_and_tamper(installation, record)
    assert "Traceback" not in installation.log.read_text()
