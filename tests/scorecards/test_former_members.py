from procurement.services import team
from tests.scorecards import build


def test_a_scorer_who_has_left_is_not_told_that_the_marks_are_open(
    cast, round, offers, settings, run_jobs, mailoutbox
):
    given = {offer: [4] * len(build.KEYS) for offer in offers}
    build.submit(cast.scorer1, round, given)
    team.set_roles(actor=cast.lead, purchase=round.purchase, person=cast.scorer1, roles=[])
    settings.MAIL_IS_SET_UP = True
    build.submit(cast.scorer2, round, given)
    run_jobs()
    told = [mail.to for mail in mailoutbox if "The marks are open" in mail.subject]
    assert told == [[cast.scorer2.email]]
