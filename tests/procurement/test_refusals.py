"""A refused request names its cause and changes nothing."""

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.utils import timezone

from core.models import User
from procurement.models import Offer
from procurement.rules.questions import Answers
from procurement.rules.rate_card import CostAdjustment, CostPlan
from procurement.selectors import defaults
from procurement.services import (
    banks,
    clarifications,
    costs,
    criteria,
    evidence_requests,
    flags,
    gates,
    licences,
    links,
    offers,
    participation,
    purchases,
    rfps,
    spec_notes,
    specs,
    submissions,
    team,
)
from tests.procurement import build, vendors
from tests.procurement.refusals import refused

ANSWERS = Answers(currency="USD", values=build.ANSWERS)


def in_days(days):
    return timezone.now() + timedelta(days=days)


def deactivate(person):
    User.objects.filter(pk=person.pk).update(is_active=False)
    person.refresh_from_db()


@pytest.fixture
def purchase(cast):
    return build.locked(cast)


@pytest.fixture
def offer(cast, purchase):
    return build.offer(cast, purchase)


@pytest.fixture
def invited(cast, purchase):
    (offer,) = vendors.issued(cast, purchase, "Corvid Data")
    return Offer.objects.get(pk=offer.pk)


def test_a_deactivated_person_starts_no_purchase_or_bank(cast):
    deactivate(cast.outsider)
    with refused("Your account is deactivated.", error=PermissionDenied):
        purchases.start(actor=cast.outsider, title="Totes", spec=defaults.starter("teleoperated"))
    with refused("Your account is deactivated.", error=PermissionDenied):
        banks.create(actor=cast.outsider, bank=defaults.bank())


def test_a_deactivated_person_takes_no_new_role(cast, purchase):
    deactivate(cast.viewer)
    cause = f"{cast.viewer} is deactivated, and cannot take a new role."
    with refused(cause):
        team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=["scorer"])
    deactivate(cast.lead)
    with refused(cause):
        team.appoint_lead(actor=cast.admin, purchase=purchase, person=cast.viewer)


def test_an_administrator_appoints_no_lead_while_one_is_active(cast, purchase):
    with refused("This purchase has a lead, who decides on its roles."):
        team.appoint_lead(actor=cast.admin, purchase=purchase, person=cast.admin)


def test_a_bank_that_was_deleted_in_another_tab_is_not_saved(cast):
    stored = banks.create(actor=cast.lead, bank=defaults.bank())
    banks.delete(actor=cast.lead, stored=type(stored).objects.get(pk=stored.pk))
    with refused("This bank was deleted."):
        banks.save(actor=cast.lead, stored=stored, bank=defaults.bank("review"), revision=1)


def test_a_dataset_needs_a_name_and_one_that_was_removed_takes_no_review(cast):
    purchase = build.started(cast, tops_up_open_data=True)
    with refused("Name the dataset.", field="name"):
        licences.add(actor=cast.lead, purchase=purchase, name=" \t")
    dataset = licences.add(actor=cast.lead, purchase=purchase, name="DROID")
    licences.remove(actor=cast.lead, dataset=purchase.open_datasets.get(pk=dataset.pk))
    with refused("DROID was removed from the purchase."):
        licences.review(
            actor=cast.lead, dataset=dataset, revision=0, verdict="cleared", licence="CC BY 4.0"
        )


def test_a_stage_that_the_purchase_skips_takes_no_work(cast, purchase):
    with refused("This purchase's approach skips the open data stage."):
        licences.add(actor=cast.lead, purchase=purchase, name="DROID")


def test_a_comment_and_a_release_are_not_blank(cast, purchase):
    with refused("Write the comment.", field="text"):
        spec_notes.comment(actor=cast.viewer, purchase=purchase, text=" \n")
    with refused("Name the release.", field="name"):
        spec_notes.tie_release(actor=cast.lead, version=purchase.spec, name=" ")


def test_an_amendment_puts_only_known_questions_in_doubt(cast, purchase):
    spec = build.with_limit(purchase.spec.document, "sync_error", "5")
    draft = specs.save_draft(actor=cast.lead, purchase=purchase, spec=spec, revision=1)
    with refused("There is no question “colour”.", field="questions"):
        specs.publish(
            actor=cast.lead,
            purchase=purchase,
            revision=draft.revision,
            reason="A faster policy",
            questions=["colour"],
        )


@pytest.mark.parametrize(
    ("numbers", "cause", "field"),
    [
        (build.REQUIRED_GATES[::-1], "These criteria are already locked.", None),
        ([0, 1], "The gates are numbered from 1 to 10.", "required_gates"),
        ([10, 11], "The gates are numbered from 1 to 10.", "required_gates"),
    ],
)
def test_criteria_are_locked_again_only_with_other_known_gates(
    cast, purchase, numbers, cause, field
):
    with refused(cause, field=field):
        criteria.lock(
            actor=cast.lead, purchase=purchase, required_gates=numbers, rubric_hash="", reason="New"
        )


def test_an_approach_that_scores_is_not_locked_without_a_rubric(cast):
    purchase = build.published(cast)
    with refused("This approach scores its offers, so it needs a rubric."):
        criteria.lock(actor=cast.lead, purchase=purchase, required_gates=[1], rubric_hash="")


def test_an_rfp_needs_a_spec_and_a_deadline_within_a_year_and_is_issued_once(cast):
    purchase = build.started(cast)
    with refused("Publish the spec before you issue the RFP."):
        rfps.issue(actor=cast.lead, purchase=purchase, deadline=in_days(14))
    specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    with refused("Choose a time within a year.", field="deadline"):
        rfps.issue(actor=cast.lead, purchase=purchase, deadline=in_days(367))
    rfps.issue(actor=cast.lead, purchase=purchase, deadline=in_days(365))
    with refused("The RFP is already issued."):
        rfps.issue(actor=cast.lead, purchase=purchase, deadline=in_days(14))


def test_an_answer_that_every_vendor_has_read_is_not_replaced(cast, invited):
    asked = clarifications.ask(offer=invited, question="Is depth needed?")
    clarifications.answer(actor=cast.lead, clarification=asked, wording="Depth?", answer="No.")
    with refused("That question is already answered."):
        clarifications.answer(actor=cast.lead, clarification=asked, wording="Depth?", answer="Yes.")


def test_only_a_live_link_is_revoked(cast, offer):
    with refused("Arcline Robotics has no link to revoke."):
        links.revoke(actor=cast.lead, offer=offer)
    links.grant(actor=cast.lead, offer=offer)
    links.revoke(actor=cast.lead, offer=offer)
    with refused("Arcline Robotics has no link to revoke."):
        links.revoke(actor=cast.lead, offer=offer)


def test_a_passphrase_is_chosen_once_and_not_reset_before_that(cast, invited):
    with refused("Corvid Data has not chosen a passphrase."):
        links.reset_passphrase(actor=cast.lead, offer=invited, reason="Forgotten")
    links.choose_passphrase(offer=invited, passphrase=vendors.PASSPHRASE)
    with refused("A passphrase was chosen a moment ago. Reload the page to enter it."):
        links.choose_passphrase(offer=invited, passphrase="eight copper kettles")


@pytest.mark.parametrize("place", [{"gate": 11}, {"question": "colour"}])
def test_a_vendor_attaches_files_only_where_they_are_asked_for(invited, place):
    with refused("Nothing here asks for that file.", field="place"):
        submissions.attach(offer=invited, upload=ContentFile(b"30 fps", "probe.txt"), **place)


def test_an_offer_holds_a_limited_number_of_files(invited, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_FILES", 2)
    for gate in (1, 2):
        submissions.attach(offer=invited, upload=ContentFile(b"30 fps", "probe.txt"), gate=gate)
    with refused("An offer holds up to 2 files. Zip some.", field="uploads"):
        submissions.attach(offer=invited, upload=ContentFile(b"30 fps", "probe.txt"), gate=3)


def test_a_sealed_offer_stands_after_the_deadline_and_needs_no_admission(cast, purchase, invited):
    vendors.submit(vendors.portal(cast, invited))
    vendors.pass_deadline(purchase)
    with refused("Corvid Data has already made an offer."):
        participation.admit_late(actor=cast.lead, offer=invited, until=in_days(1), reason="Asked")
    assert submissions.too_late(invited).endswith(
        ". The offer that you submitted in time stands, and your draft is kept."
    )


def test_a_vendor_sends_no_evidence_or_confirmation_that_was_not_asked_for(cast, offer):
    evidence_requests.request(actor=cast.lead, offer=offer, gates=[8], message="Consent forms")
    offer = Offer.objects.get(pk=offer.pk)
    with refused("No request on gate 2 is waiting for you."):
        evidence_requests.reply(
            offer=offer, gate=2, note="", uploads=[ContentFile(b"30 fps", "probe.txt")]
        )
    with refused("None of your answers needs confirming."):
        submissions.reconfirm(offer=offer, answers=ANSWERS, spec_version=1)


def test_an_entered_offer_needs_an_answer_and_takes_only_files_that_are_asked_for(cast, invited):
    blank = Answers(currency="USD", values={"capture_rate": ""})
    with refused("No question is answered."):
        offers.enter_answers(actor=cast.lead, offer=invited, answers=blank)
    uploads = {"colour": ContentFile(b"Red", "colour.txt")}
    with refused("No question “colour” asks for a file.", field="question"):
        offers.enter_with_files(actor=cast.lead, offer=invited, uploads=uploads, answers=ANSWERS)


def test_a_vendor_leaves_once_and_comes_back_only_after_leaving(cast, offer):
    with refused("Arcline Robotics is still taking part."):
        participation.reinstate(actor=cast.lead, offer=offer, reason="They rang")
    participation.withdraw(actor=cast.lead, offer=offer, reason="No capacity")
    assert Offer.objects.get(pk=offer.pk).state == Offer.State.WITHDRAWN
    with refused("The offer is already withdrawn."):
        participation.withdraw(actor=cast.lead, offer=offer, reason="No capacity")


@pytest.mark.parametrize(
    ("service", "given", "verb"),
    [
        (
            costs.adjust,
            {"adjustment": CostAdjustment(assumed_yield="0.5"), "reason": "Low"},
            "cost",
        ),
        (evidence_requests.request, {"gates": [8], "message": "Consent forms"}, "judge"),
        (
            flags.decide,
            {"flag": defaults.flags()[0].key, "confirmed": True, "reason": "Said"},
            "judge",
        ),
        (gates.pass_several, {"gates": [1]}, "judge"),
    ],
)
def test_an_offer_withdrawn_since_it_was_read_is_not_costed_or_judged(
    cast, offer, service, given, verb
):
    participation.withdraw(actor=cast.lead, offer=Offer.objects.get(pk=offer.pk), reason="Busy")
    with refused(f"There is no open offer from Arcline Robotics to {verb}."):
        service(actor=cast.lead, offer=offer, **given)


@pytest.mark.parametrize(
    ("service", "given", "field", "cause"),
    [
        (
            evidence_requests.request,
            {"gates": [], "message": "Forms"},
            "gates",
            "Choose one or more of the ten gates.",
        ),
        (
            evidence_requests.request,
            {"gates": [8, 11], "message": "Forms"},
            "gates",
            "Choose one or more of the ten gates.",
        ),
        (
            flags.decide,
            {"flag": "colour", "confirmed": True, "reason": "Said"},
            "flag",
            "There is no red flag “colour”.",
        ),
        (gates.pass_several, {"gates": []}, "gates", "Tick the gates that pass."),
    ],
)
def test_judging_needs_a_known_gate_or_flag(cast, offer, service, given, field, cause):
    with refused(cause, field=field):
        service(actor=cast.lead, offer=offer, **given)


def test_evidence_is_removed_once(cast, offer):
    upload = ContentFile(b"30 fps", "probe.txt")
    evidence = gates.add_evidence(actor=cast.lead, offer=offer, gate=2, upload=upload)
    gates.remove_evidence(actor=cast.lead, evidence=evidence, reason="The wrong file")
    with refused("probe.txt has been removed already."):
        gates.remove_evidence(actor=cast.lead, evidence=evidence, reason="The wrong file")


def test_a_gate_is_handed_only_to_a_member(cast, purchase):
    with refused(f"{cast.outsider} has no role in this purchase. Add them to the team first."):
        gates.assign(actor=cast.lead, purchase=purchase, gate=7, person=cast.outsider)


@pytest.mark.parametrize(
    ("currency", "cause"),
    [("eur", "Write “eur” in capitals."), ("USD", "This purchase is costed in USD.")],
)
def test_an_exchange_rate_is_for_the_code_of_another_currency(cast, purchase, currency, cause):
    plan = CostPlan(exchange_rates=[{"currency": currency, "rate": "1.1", "on": "2030-01-01"}])
    with refused(cause, field="exchange_rates"):
        costs.save_plan(actor=cast.lead, purchase=purchase, plan=plan)
