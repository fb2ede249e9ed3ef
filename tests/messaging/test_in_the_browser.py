from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from playwright.sync_api import expect
from standardwebhooks import Webhook

from core.services import jobs
from messaging import tasks
from procurement.services import gates
from tests import looks
from tests.procurement import build


def work():
    """In a thread, since Playwright's event loop runs in the test's own."""

    def run():
        try:
            tasks.send_due()
            jobs.run_queued_here()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(run).result()


def test_a_comment_reaches_a_colleague_and_a_refusal_keeps_its_words(browse, cast):
    offer = build.offer(cast, build.locked(cast))
    lead = browse(cast.lead)
    lead.goto(f"/offers/{offer.pk}/gates/7/")
    box, send = lead.get_by_label("Add a comment"), lead.get_by_role("button", name="Comment")
    box.fill(f"Is the consent enough, @{cast.outsider}?")
    send.click()
    expect(lead.get_by_text("can't see this page").first).to_be_visible()
    expect(box).to_have_value(f"Is the consent enough, @{cast.outsider}?")
    lead.wait_for_load_state()
    box.fill("Is the <consent> enough?\n@vi")
    lead.get_by_role("button", name="@Viewer").click()
    expect(box).to_have_value("Is the <consent> enough?\n@Viewer ")
    send.click()
    expect(lead.get_by_text("Mentions Viewer")).to_be_visible()
    assert looks.faults(lead, "gate-comments") == []

    viewer = browse(cast.viewer)
    assert looks.faults(viewer, "home-mentions") == []
    viewer.get_by_role("link", name="Lead mentioned you on gate 7").click()
    expect(viewer.get_by_text("Is the <consent> enough?")).to_be_visible()
    viewer.goto("/")
    viewer.get_by_role("button", name="Dismiss").click()
    expect(viewer.get_by_role("heading", name="Nothing is waiting for you")).to_be_visible()

    lead.get_by_role("button", name="Delete", exact=True).click()
    lead.get_by_role("button", name="Delete the comment").click()
    expect(lead.get_by_text("Your comment is deleted.")).to_be_visible()
    expect(lead.get_by_text("Mentions Viewer")).to_have_count(0)


def test_an_administrator_adds_and_tests_an_address_and_a_lead_shares(browse, cast, receiver):
    offer = build.offer(cast, build.locked(cast))
    admin = browse(cast.admin)
    admin.get_by_role("link", name="People").click()
    admin.get_by_role("link", name="Webhooks and Slack").click()
    admin.get_by_role("link", name="Add an address").click()
    admin.get_by_label("Signed webhook").check()
    admin.get_by_label("Name").fill("Data platform")
    admin.get_by_label("Address", exact=True).fill(receiver.url())
    assert looks.faults(admin, "webhook-add") == []
    admin.get_by_role("button", name="Add the address").click()
    secret = admin.get_by_label("Signing secret").input_value()
    admin.get_by_role("link", name="Continue").click()
    admin.get_by_role("button", name="Send a test message").click()
    expect(admin.get_by_text("Waiting", exact=True)).to_be_visible()
    work()
    expect(admin.get_by_text("Delivered")).to_be_visible()
    assert looks.faults(admin, "webhook-log") == []
    [test] = receiver.received
    assert Webhook(secret).verify(test.body, test.headers)["type"] == "test.sent"

    lead = browse(cast.lead)
    lead.goto(f"/purchases/{offer.purchase_id}/team/")
    lead.get_by_role("link", name="See what is sent").click()
    lead.get_by_role("link", name="Change what Data platform receives").click()
    lead.get_by_role("radio", name="Details").check()
    lead.get_by_role("button", name="Save").click()
    expect(lead.get_by_role("heading", name="What each address receives")).to_be_visible()
    gates.pass_several(actor=cast.lead, offer=offer, gates=[1])
    work()
    lead.reload()
    expect(lead.get_by_text("Lead judged gate 1 for Arcline Robotics: pass")).to_be_visible()
    assert looks.faults(lead, "purchase-messages") == []
