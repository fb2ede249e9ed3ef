"""Goes on with a release's workspace, in the process that test_upgrade.py starts on it."""

import gzip
import hashlib
import json
from dataclasses import fields
from datetime import datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import time_machine
from click.testing import CliRunner
from django.apps import apps
from django.conf import settings
from django.test import Client

from core import canonical
from core.models import Entry, User
from core.services import jobs
from decisions.exports import keys
from decisions.models import Decision, Record, Statement
from decisions.rules.further_orders import FurtherOrder
from decisions.services import further_orders, proposals
from pilots.models import Delivery, ReviewVerdict
from pilots.selectors import playback
from pilots.services import appeals
from procurement.models import Purchase
from procurement.rules.spec import Spec
from tengate.cli import main
from tests.cast import Cast
from tests.core import sign_in
from tests.decisions import build as decisions
from tests.decisions import pdfs
from tests.pilots import build as pilots
from tests.pilots import review_build as reviews
from tests.releases import after_upgrade_contract, after_upgrade_sourcing, example, tables
from tests.releases.answers import api
from tests.releases.differences import differences
from training.services import sets


def run(release):
    known = json.loads((release / "known.json").read_text())
    settings.ALLOWED_HOSTS.append("testserver")
    # Tokens, links, deadlines and certificates expire.
    with time_machine.travel(datetime.fromisoformat(known["made_at"]) + timedelta(hours=1)):
        no_table_has_lost_rows(release)
        the_api_answers_as_before(release, known)
        the_check_finds_no_fault()
        the_record_is_the_same_and_verifies(known)
        the_exported_spec_opens_with_its_hash(release, known)
        the_second_factor_works(known)
        the_vendor_link_opens(known)
        # The workspace of 0.1.0 has none of this.
        if "contract" in known:
            cast = Cast(**{each.name: _person(each.name) for each in fields(Cast)})
            the_request_that_is_sent_again_acts_once(known)
            after_upgrade_contract.run(cast, api(known["token"]), release, known["contract"])
            after_upgrade_sourcing.run(cast, api(known["token"]), known["sourcing"])
        the_review_goes_on(known)
        the_locked_plan_takes_data(known)
        the_reopened_purchase_keeps_its_record(known)
        the_proposal_is_signed_and_sealed(known)
        the_contract_names_its_record_and_takes_a_further_order(known)
        the_contract_has_an_annex_and_its_lot_is_paid_once(known)
        the_accepted_lot_takes_an_appeal(known)
        the_pilot_becomes_a_training_set(known)
        the_check_finds_no_fault()


def _person(role):
    return User.objects.get(email=f"{role}@example.com")


def no_table_has_lost_rows(release):
    for label, rows in tables.kept_rows(release).items():
        # Summaries are worked out again, and a migration may clear them.
        if not label.startswith("tengate."):
            assert apps.get_model(label)._base_manager.count() >= rows, label


def the_api_answers_as_before(release, known):
    answers = json.loads(gzip.decompress((release / "answers.json.gz").read_bytes()))
    client = api(known["token"])
    found = [
        line
        for path, then in answers.items()
        for line in differences(then, client.get(path).json(), path)
    ]
    assert not found, "\n".join(found)


def the_check_finds_no_fault():
    done = CliRunner().invoke(main, ["check", "--deliveries", "--json"], catch_exceptions=False)
    said = json.loads(done.stdout)
    assert (said["faults"], said["notes"]) == ([], []), said
    assert said["checked"]["records"] == Record.objects.count() + Statement.objects.count(), said


def the_record_is_the_same_and_verifies(known):
    pdf = api(known["token"]).get(f"/api/v1/records/{known['record']}/pdf/").getvalue()
    assert hashlib.sha256(pdf).hexdigest() == known["record_sha256"]
    assert (found := pdfs.verify(pdf, keys.certificate_path())) == pdfs.GOOD, found


def the_exported_spec_opens_with_its_hash(release, known):
    spec = Spec.from_yaml((release / "spec.yaml").read_bytes())
    purchase = Decision.objects.get(pk=known["decision"]).purchase
    published = Entry.objects.get(chain=purchase.chain_id, action="spec.published")
    assert spec == purchase.spec.document
    assert canonical.digest(spec) == published.content["data"]["hash"]


def the_second_factor_works(known):
    for code in (sign_in.App(known["totp_secret"]).code(), known["recovery_code"]):
        lead = sign_in.after_password(_person("lead"), known["password"])
        assert not sign_in.signed_in(lead)
        lead.post("/accounts/login/code/", {"code": code})
        assert sign_in.signed_in(lead)


def the_vendor_link_opens(known):
    vendor, attachment = Client(), f"{known['vendor_link']}evidence/{known['attachment']}/"
    vendor.post(f"{known['vendor_link']}passphrase/", {"passphrase": "not the passphrase"})
    assert vendor.get(attachment).status_code == 302
    vendor.post(f"{known['vendor_link']}passphrase/", {"passphrase": known["passphrase"]})
    assert vendor.get(attachment).getvalue() == example.DATASHEET


def the_request_that_is_sent_again_acts_once(known):
    reply = api(known["token"]).post(**known["keyed"]["request"], content_type="application/json")
    assert (reply.status_code, reply.json()) == (201, known["keyed"]["answer"]), reply.text


def the_review_goes_on(known):
    delivery = Delivery.objects.get(pk=known["reviewed"])
    given = ReviewVerdict.objects.get(item__episode__delivery=delivery)
    items = reviews.work(_person("reviewer"), delivery)
    assert given.item not in items
    assert playback.signals(items[0].episode)["seconds"]
    # One of its four episodes failed the checks.
    assert (found := pilots.settled(delivery).result.metric("yield")).value == 0.75, found


def the_locked_plan_takes_data(known):
    delivery = Delivery.objects.get(pk=known["planned"])
    plan, cast = delivery.plan, SimpleNamespace(lead=_person("lead"))
    found = pilots.reported(cast, delivery).result.metric("yield")
    assert (found.verdict, delivery.plan) == ("pass", plan), found


def the_reopened_purchase_keeps_its_record(known):
    purchase = Purchase.objects.get(pk=known["reopened"])
    proposals.keep_record(actor=_person("lead"), purchase=purchase)
    assert Purchase.objects.get(pk=purchase.pk).state == Purchase.State.DECIDED


def the_proposal_is_signed_and_sealed(known):
    decision = Decision.objects.get(pk=known["decision"])
    approved = json.loads(decision.text)
    decisions.sign(
        _person("viewer"), decision, content_hash=known["content_hash"], password=known["password"]
    )
    jobs.run_queued_here()
    decision.refresh_from_db()
    assert decision.state == "sealed", decision.job.error or decision.end_reason
    pdf = decisions.read(decision.record.file)
    assert (found := pdfs.verify(pdf, keys.certificate_path())) == pdfs.GOOD, found
    stated = pdfs.attached(pdf)["snapshot.json"]
    assert (stated["content"], len(stated["signatures"])) == (approved, 2)


def the_contract_names_its_record_and_takes_a_further_order(known):
    lot, first = Delivery.objects.get(pk=known["lot"]), Record.objects.get(pk=known["record"])
    assert (lot.contract.state, lot.contract.record) == ("running", first.decision.reference)
    more = FurtherOrder(usable_hours=100, reason="It helps")
    # In the workspaces after 0.1.0, the same order is already waiting.
    decision = lot.purchase.decisions.filter(state="proposed").first() or further_orders.propose(
        actor=_person("lead"), offer=lot.offer, request=more
    )
    decisions.sign(_person("approver"), decision, password=known["password"])
    jobs.run_queued_here()
    pdf = decisions.read(Record.objects.get(decision=decision).file)
    assert (found := pdfs.verify(pdf, keys.certificate_path())) == pdfs.GOOD, found
    old, new = lot.offer.contracts.all()
    assert (old.state, new.terms.usable_hours - old.terms.usable_hours) == ("amended", 100)


def the_contract_has_an_annex_and_its_lot_is_paid_once(known):
    lead, lot = api(known["token"]), Delivery.objects.get(pk=known["lot"])

    def post(path, **body):
        reply = lead.post(f"/api/v1/{path}", json.dumps(body), content_type="application/json")
        assert reply.status_code < 300, reply.text
        return reply.json()

    offer = f"offers/{lot.offer_id}/"
    assert post(f"{offer}annex/sendings/")["state"] == "waiting"
    lines = lead.get(f"/api/v1/{offer}invoices/unbilled/").json()["results"]
    lines = [each for each in lines if each["lot"] == lot.pk]
    # The terms of 0.1.0 had no rate card, so a person has to check a charge for QA.
    kinds, match = (
        (["capture", "qa"], "matched") if "contract" in known else (["capture"], "unchecked")
    )
    assert [each["kind"] for each in lines] == kinds, lines
    if "qa" not in kinds:
        lines.append({"kind": "qa", "lot": lot.pk, "amount": "5.00"})
    entry = {"date": known["made_at"][:10], "lines": lines}
    first, second = (post(f"{offer}invoices/", number=number, **entry) for number in "12")
    assert (first["match"], second["match"]) == (match, "mismatch")
    post(f"invoices/{first['id']}/approval/", reason="QA is as offered")
    post(f"invoices/{first['id']}/payment/")
    spend = lead.get(f"/api/v1/purchases/{lot.offer.purchase_id}/invoices/spend/").json()["total"]
    assert (Decimal(spend["paid"]), spend["owed"]) == (Decimal(first["total"]), "0"), spend


def the_accepted_lot_takes_an_appeal(known):
    lot = Delivery.objects.get(pk=known["lot"])
    given = {"actor": _person("lead"), "delivery": lot, "reason": "It is in sync"}
    [appeal] = appeals.appeal(**given, episodes=[lot.episodes.get(status="rejected").pk])
    appeals.rule(**given, appeals=[appeal.pk], upheld=True)
    assert Delivery.objects.get(pk=lot.pk).adjusted_usable_hours == 10


def the_pilot_becomes_a_training_set(known):
    pilot = Delivery.objects.get(pk=known["reviewed"])
    made = pilots.settled(
        sets.request(actor=_person("lead"), offer=pilot.offer, deliveries=[pilot.pk])
    )
    assert (made.has_files, made.episodes.count()) == (True, 3), made.job.error
