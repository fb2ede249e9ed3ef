"""Goes on with what `example_sourcing` left unfinished."""

from decimal import Decimal

from django.urls import reverse

from core.models import User
from core.services import people
from decisions.services import repeat_purchases
from pilots.models import DatasetCheck
from procurement.models import Offer, Purchase, QuestionBank
from procurement.rules.questions import Answers
from procurement.services import answer_requests, banks
from scorecards import access
from scorecards.models import Round
from tests.core import sign_in
from tests.procurement import build as procurement
from tests.procurement import vendors
from tests.releases import example_sourcing as example
from tests.scorecards import build as scoring


def run(cast, lead_api, known):
    the_sealed_bid_opens(cast, known)
    the_blind_round_is_finished(cast, known)
    the_vendor_gives_the_answers_that_were_asked_for(known)
    the_earlier_gate_result_is_reconfirmed(cast, known)
    the_saved_bank_is_used(cast)
    the_invitation_is_taken_up(known)
    the_checked_dataset_plays(lead_api, known)


def the_sealed_bid_opens(cast, known):
    offer = Offer.objects.get(pk=known["bid"])
    assert offer.current is None
    vendors.opened(cast, offer.purchase)
    offer = Offer.objects.get(pk=offer.pk)
    assert offer.answers.number("capture_rate") == Decimal(example.BID["capture_rate"])
    assert offer.evidence.get(gate=2).file.name == "log.txt"


def the_blind_round_is_finished(cast, known):
    round, offer = Round.objects.get(pk=known["round"]), Offer.objects.get(pk=known["blind"])
    scoring.submit(cast.scorer2, round, {offer: example.MARKS})
    scoring.confirm(offer, cast.scorer1, cast.scorer2)
    assert [line.agreed for line in access.result(cast.lead, offer.pk).lines] == example.MARKS


def the_vendor_gives_the_answers_that_were_asked_for(known):
    offer = Offer.objects.get(pk=known["owing"])
    answer_requests.reply(
        offer=offer, answers=Answers(currency="USD", values={"residency": "Norway"})
    )
    assert Offer.objects.get(pk=offer.pk).answers.values["residency"] == "Norway"
    file = offer.proposal_files.get()
    assert [block.cells[1] for block in file.contents.blocks][1:] == ["41", "5"]


def the_earlier_gate_result_is_reconfirmed(cast, known):
    offer = Offer.objects.get(pk=known["repeated"])
    repeat_purchases.reconfirm(actor=cast.lead, offer=offer, gates=[2])
    assert offer.judgements.get().result == "pass"
    assert offer.evidence.get().file.name == "calibration-log.txt"


def the_saved_bank_is_used(cast):
    purchase, bank = procurement.started(cast), QuestionBank.objects.get().document
    revision = banks.questions_revision(purchase)
    banks.set_questions(actor=cast.lead, purchase=purchase, bank=bank, revision=revision)
    assert Purchase.objects.get(pk=purchase.pk).bank.title == example.BANK


def the_invitation_is_taken_up(known):
    password = "eleven quiet harbours"
    person = people.choose_password(token=known["invitation"], password=password)
    assert sign_in.signed_in(sign_in.after_password(User.objects.get(pk=person.pk), password))


def the_checked_dataset_plays(lead_api, known):
    check = DatasetCheck.objects.get(pk=known["check"])
    path = reverse("api:checked_episode_signals", args=[check.pk, 0])
    assert lead_api.get(path).json()["seconds"]
