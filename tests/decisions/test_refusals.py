import pytest
from django.core.files.base import ContentFile

from decisions.services import proposals, statements, verification
from procurement.services import team
from tests.core.unchanged import refused, unchanged
from tests.decisions import build


def test_a_draft_that_is_sent_twice_is_saved_once(cast):
    purchase, _ = build.informal(cast)
    sent = {"actor": cast.lead, "purchase": purchase, "typed": {"reason": "Cheapest"}}
    first = proposals.save_draft(**sent, revision=0)

    with unchanged():
        assert proposals.save_draft(**sent, revision=0).revision == first.revision


def test_an_open_purchase_is_neither_reopened_nor_closed_again(cast):
    purchase, _ = build.informal(cast)

    with refused("Only a purchase that is signed can be reopened."):
        proposals.reopen(actor=cast.lead, purchase=purchase, reason="A new price")
    with refused("This purchase was not reopened."):
        proposals.keep_record(actor=cast.lead, purchase=purchase)


@pytest.mark.parametrize(
    ("absent", "deputy", "field", "cause"),
    [
        ("viewer", "approver", "absent", "No signature of"),
        ("approver", "approver", "deputy", "an approver who is not a signer yet"),
        ("approver", "viewer", "deputy", "an approver who is not a signer yet"),
        ("approver", "lead", "deputy", "other than the decision's author must sign"),
    ],
)
def test_a_signer_is_replaced_only_by_another_approver(cast, absent, deputy, field, cause):
    purchase, offers = build.informal(cast)
    decision = build.proposed(cast, purchase, offers)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.lead, roles=["lead", "approver"])

    with refused(cause, field):
        proposals.replace_signer(
            actor=cast.lead,
            decision=decision,
            absent=cast[absent],
            deputy=cast[deputy],
            reason="Away",
        )


def test_a_withdrawn_proposal_keeps_its_signers(cast):
    purchase, offers = build.informal(cast)
    decision = build.proposed(cast, purchase, offers)
    proposals.withdraw(actor=cast.lead, decision=decision, reason="Too early")

    with refused("is withdrawn, so it can no longer change."):
        proposals.replace_signer(
            actor=cast.lead,
            decision=decision,
            absent=cast.approver,
            deputy=cast.viewer,
            reason="Away",
        )


def test_nobody_is_asked_to_sign_what_would_not_verify(cast, monkeypatch):
    purchase, offers = build.informal(cast)
    monkeypatch.setattr(proposals.recompute, "results", lambda content: ["The cost is wrong."])

    with refused("The evidence does not add up. The cost is wrong."):
        build.proposed(cast, purchase, offers)


def test_a_trail_that_is_asked_for_twice_is_exported_once(cast):
    purchase, _ = build.informal(cast)
    first = statements.export_trail(actor=cast.lead, purchase=purchase)

    with unchanged():
        assert statements.export_trail(actor=cast.lead, purchase=purchase) == first


def test_a_file_over_the_limit_is_not_verified(cast, settings):
    settings.MAX_EVIDENCE_BYTES = 10

    with refused("The file is over the limit of", "file"):
        verification.check(cast.lead, ContentFile(b"x" * 11, "record.pdf"))


def test_a_proposal_that_no_longer_holds_gives_way_to_a_new_one(cast, monkeypatch):
    purchase, offers = build.informal(cast)
    first = build.proposed(cast, purchase, offers)
    monkeypatch.setattr(
        proposals.decision_content, "change_since", lambda decision: "A price rose."
    )

    second = build.proposed(cast, purchase, offers)

    first.refresh_from_db()
    assert (first.is_live, second.is_live) == (False, True)
    assert "A price rose." in first.end_reason
