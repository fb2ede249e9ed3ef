from procurement.models import Offer
from procurement.services import evidence_requests, team
from tests.procurement import build


def test_whoever_asked_for_evidence_and_left_is_not_told_of_the_reply(
    cast, settings, run_jobs, mailoutbox
):
    purchase = build.locked(cast)
    offer = build.offer(cast, purchase)
    evidence_requests.request(actor=cast.lead, offer=offer, gates=[8], message="Consent forms")
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=["lead"])
    team.set_roles(actor=cast.viewer, purchase=purchase, person=cast.lead, roles=[])
    settings.MAIL_IS_SET_UP = True
    evidence_requests.reply(offer=Offer.objects.get(pk=offer.pk), gate=8, note="Soon", uploads=[])
    run_jobs()
    told = [mail.to for mail in mailoutbox if "has answered" in mail.subject]
    assert told == [[cast.viewer.email]]
