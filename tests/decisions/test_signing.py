from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import time_machine
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from core import pdf
from core.errors import DomainError, StaleEdit
from core.models import Job, StoredFile
from core.services import jobs
from decisions.exports import keys, printing
from decisions.models import Decision, Record
from decisions.services import proposals
from procurement.models import Contract, Purchase
from procurement.rules.questions import Answers
from procurement.services import cancellation, team
from procurement.services import offers as offer_services
from tests.cast import PASSWORD
from tests.decisions import build, pdfs
from tests.procurement.build import ANSWERS


@pytest.fixture
def decision(cast, second_approver):
    """Waiting for the approver and the viewer."""
    purchase, offers = build.informal(cast)
    second_approver(purchase)
    return build.proposed(cast, purchase, offers)


def negotiate(cast, purchase):
    answers = Answers(currency="USD", values=ANSWERS | {"capture_rate": "35"})
    offer = purchase.offers.get()
    offer_services.enter_answers(
        actor=cast.lead, offer=offer, answers=answers, reason="A call", replaces=1
    )


def test_a_signature_needs_the_password_and_the_hash_and_guessing_is_limited(
    cast, api, web, decision
):
    approver, url = api(cast.approver), f"/api/v1/decisions/{decision.pk}/signatures/"
    right = {"content_hash": decision.content_hash, "password": PASSWORD}

    assert approver.post(url, right | {"content_hash": "0" * 64}).status_code == 409
    assert "comment" in approver.post(url, right | {"signed": False}).json()["error"]["fields"]
    wrong = [approver.post(url, right | {"password": "not it"}) for _ in range(9)]

    assert wrong[0].json()["error"]["fields"] == {"password": "That is not your password."}
    assert [reply.status_code for reply in wrong] == [400] * 8 + [429]
    assert web(cast.approver).post(f"/decisions/{decision.pk}/sign/", right).status_code == 429
    assert not decision.approvals.exists()
    assert api(cast.viewer).post(url, right).status_code == 201


def test_the_time_of_a_signature_is_when_it_was_given(cast, web, decision):
    approver, url = web(cast.approver), f"/decisions/{decision.pk}/sign/"
    approver.get(url)

    with time_machine.travel(later := timezone.now() + timedelta(hours=3), tick=False):
        approver.post(url, {"content_hash": decision.content_hash, "password": PASSWORD})

    assert decision.approvals.get().given_at == later
    with pytest.raises(DomainError, match="signed this already"):
        build.sign(cast.approver, decision)


def test_signatures_given_at_the_same_moment_start_one_sealing(transactional_db, cast, decision):
    together = Barrier(3)

    def sign(person):
        own = Decision.objects.get(pk=decision.pk)
        together.wait()
        try:
            return build.sign(person, own).signed
        except DomainError as error:
            return error.message
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as threads:
        answers = list(threads.map(sign, [cast.approver, cast.approver, cast.viewer]))

    assert Counter(answers) == {True: 2, "You have signed this already.": 1}
    assert Job.objects.get().args == {"decision": decision.pk}


def test_a_change_voids_the_signatures_so_far(cast, web, decision):
    purchase = decision.purchase
    build.sign(cast.approver, decision)
    negotiate(cast, purchase)

    assert build.next_steps(purchase) == [("Propose the decision", [cast.lead])]
    page = web(cast.viewer).get(decision.get_absolute_url()).text
    assert "Proposal 1 and its signatures are void." in page
    with pytest.raises(
        StaleEdit, match="since it was proposed: an offer, its gates, flags or cost"
    ):
        build.sign(cast.viewer, decision)

    decision.refresh_from_db()
    assert decision.state == "void"
    again = build.proposed(cast, purchase, purchase.offers.all())
    assert again.awaited == [cast.approver, cast.viewer]


def test_an_event_that_changes_no_evidence_leaves_only_the_signing_to_do(cast, decision):
    build.lengthen_trail(cast, decision.purchase, 1)

    assert build.next_steps(decision.purchase) == [
        ("Sign or refuse the decision", [cast.approver, cast.viewer])
    ]


def test_an_overtaken_proposal_leaves_the_approvers_home_page(cast, web, decision):
    approver = web(cast.approver)
    assert "Sign or refuse the decision" in approver.get("/").text

    negotiate(cast, decision.purchase)

    assert "Sign or refuse the decision" not in approver.get("/").text
    overview = approver.get(decision.purchase.get_absolute_url())
    assert "Proposal 1 is void, because its evidence has changed" in build.words(overview)


def test_a_change_while_the_pages_are_drawn_seals_nothing(
    cast, decision, own_key, run_jobs, monkeypatch
):
    def draw_during_a_change(*args):
        negotiate(cast, decision.purchase)
        return pdf.render("pdf/base.html", {})

    monkeypatch.setattr(printing, "record", draw_during_a_change)
    for person in decision.awaited:
        build.sign(person, decision)

    run_jobs()

    decision.refresh_from_db()
    assert decision.state == "void"
    assert (Record.objects.count(), Contract.objects.count(), StoredFile.objects.count()) == (
        0,
    ) * 3
    assert decision.purchase.is_open


def test_a_missing_key_shows_keeps_the_signatures_and_a_retry_seals_one_pdf(
    cast, web, decision, own_key, run_jobs, short_records
):
    keys.key_path().unlink()
    keys.ensure()
    for person in decision.awaited:
        build.sign(person, decision)
    run_jobs()
    lead = web(cast.lead)

    page = lead.get(decision.get_absolute_url()).text

    assert "The signing key is missing from the server" in page
    assert decision.approvals.count() == 2
    assert build.next_steps(decision.purchase) == [("Seal the record again", [cast.lead])]

    keys.rotate()
    lead.post(f"/jobs/{decision.job_id}/retry/")
    run_jobs()
    # As when a worker dies just after its commit.
    Job.objects.filter(pk=decision.job_id).update(state="failed")
    jobs.retry(decision.job)
    run_jobs()

    record = Record.objects.get()
    assert StoredFile.objects.get() == record.file
    assert pdfs.verify(build.read(record.file), keys.certificate_path()) == pdfs.GOOD
    assert Contract.objects.get().terms == decision.order.awards[0].terms
    assert Purchase.objects.get().state == "decided"
    with pytest.raises(DomainError, match="The decision is signed"):
        negotiate(cast, decision.purchase)
    with pytest.raises(DatabaseError), transaction.atomic():
        Record.objects.update(sealed_at=timezone.now())


def test_a_cancelled_purchase_asks_for_no_signature(cast, web, decision):
    cancellation.cancel(actor=cast.lead, purchase=decision.purchase, reason="No budget")

    reply = web(cast.approver).get(f"/decisions/{decision.pk}/sign/")

    assert reply.url == decision.get_absolute_url()


def test_an_approver_who_is_away_is_replaced_and_the_other_signature_stands(
    cast, decision, second_approver
):
    build.sign(cast.approver, decision)
    team.set_roles(actor=cast.lead, purchase=decision.purchase, person=cast.viewer, roles=[])
    deputy = second_approver(decision.purchase, cast.outsider)
    assert build.next_steps(decision.purchase) == [
        ("Replace an approver who cannot sign", [cast.lead])
    ]
    with pytest.raises(PermissionDenied, match="names other approvers"):
        build.sign(deputy, decision)

    proposals.replace_signer(
        actor=cast.lead, decision=decision, absent=cast.viewer, deputy=deputy, reason="On leave"
    )

    assert build.next_steps(decision.purchase) == [("Sign or refuse the decision", [deputy])]
    build.sign(deputy, decision)
    assert decision.state == "sealing"
