import pytest
from django.core import mail
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from core.errors import DomainError
from core.models import Entry
from messaging.access import comments as access
from messaging.models import Comment, Subject
from messaging.services import comments
from procurement.services import gates, team
from tests.decisions import build as decisions
from tests.pilots import review_build
from tests.procurement import build, vendors
from tests.scorecards import build as scoring


def say(person, subject, text):
    return comments.add(actor=person, subject=subject, text=text)


def read(person, subject):
    return [each.text for each in access.thread(person, subject)]


@pytest.fixture
def mailed(settings, run_jobs):
    """The mentions mailed since the last call."""
    settings.MAIL_IS_SET_UP = True

    def new():
        comments.tell_released()
        run_jobs()
        found = [(each.to[0], each.body) for each in mail.outbox if "mentioned" in each.subject]
        mail.outbox.clear()
        return found

    return new


def test_a_mention_is_mailed_once_and_stays_on_home_until_answered(cast, web, api, mailed):
    offer = build.offer(cast, build.locked(cast))
    text, path = "@Viewer <b>see</b> this & that", f"/api/v1/offers/{offer.pk}/comments/"

    first, again = (api(cast.lead).post(path, {"text": text}) for _ in range(2))

    assert (first.status_code, first.json()["mentions"]) == (201, [cast.viewer.pk])
    assert again.json() == first.json()
    [(to, body)] = mailed()
    assert (to, text in body, mailed()) == (cast.viewer.email, True, [])
    viewer = web(cast.viewer)
    for page in ("/", reverse("offer", args=[offer.pk])):
        assert "&lt;b&gt;see&lt;/b&gt; this &amp; that" in viewer.get(page).text
    assert "this &" not in "".join(Entry.objects.values_list("text", flat=True))
    assert "see&lt;" not in (vendor := vendors.portal(cast, offer)).get(vendor.root).text
    say(cast.viewer, Subject(offer), "Seen")
    assert "mentioned you" not in viewer.get("/").text


@pytest.mark.parametrize(
    ("text", "is_warned"), [("@Veiwer look", True), ("@Viewer look", False), ("480p @30", False)]
)
def test_the_author_is_warned_when_a_mention_names_nobody(cast, web, text, is_warned):
    path = reverse("offer_comments", args=[build.offer(cast, build.locked(cast)).pk])

    page = web(cast.lead).post(path, {"comment-text": text}, follow=True).text

    assert (text in page, "Nobody was notified" in page) == (True, is_warned)


def test_only_those_who_see_the_subject_read_a_comment_or_can_be_mentioned(cast, api, web, mailed):
    purchase, counsel = scoring.locked(cast), cast.outsider
    offer = build.offer(cast, purchase)
    team.set_roles(actor=cast.lead, purchase=purchase, person=counsel, roles=["counsel"])
    gates.assign(actor=cast.lead, purchase=purchase, gate=7, person=counsel)
    own, other = Subject(offer, gate=7), Subject(offer, gate=3)
    for person, subject in [
        *((counsel, other), (counsel, Subject(offer))),
        *((cast.scorer1, own), (cast.admin, own)),
    ]:
        with pytest.raises(DomainError, match="can't see this page"):
            say(cast.lead, subject, f"@{person} look")
    say(cast.lead, other, "Too dear")
    say(cast.lead, own, f"@{counsel} is the consent enough?")

    assert [to for to, _ in mailed()] == [counsel.email]
    script, everything = api(counsel), Comment.objects.all()
    assert [each.gate for each in access.readable(counsel, everything)] == [7]
    assert not access.readable(cast.scorer1, everything)
    assert script.get(f"/api/v1/offers/{offer.pk}/gates/3/comments/").status_code == 403
    assert "is the consent enough" in web(counsel).get("/").text
    [mention] = script.get("/api/v1/me/mentions/").json()["results"]
    assert script.delete(f"/api/v1/me/mentions/{mention['comment']['id']}/").status_code == 204
    assert script.get("/api/v1/me/mentions/").json()["count"] == 0
    made = script.post(f"/api/v1/offers/{offer.pk}/gates/7/comments/", {"text": "Yes"}).json()
    assert script.delete(f"/api/v1/offer-comments/{made['id']}/").status_code == 204
    assert len(read(cast.lead, own)) == 1

    say(cast.lead, own, f"@{counsel} one more thing")
    gates.assign(actor=cast.lead, purchase=purchase, gate=7, person=None)
    assert "one more thing" not in web(counsel).get("/").text


@pytest.mark.parametrize("gate", [None, 2])
def test_comments_do_not_pass_between_scorers_until_the_marks_open(cast, web, mailed, gate):
    purchase, first, second = scoring.locked(cast), cast.scorer1, cast.scorer2
    offer = build.offer(cast, purchase)
    subject = Subject(offer, gate=gate)
    for person in (first, second):
        scoring.declare(person, purchase)
    say(cast.lead, subject, "The datasheet is new")
    say(first, subject, "Looks weak")
    assert read(second, subject) == ["The datasheet is new"]

    round = scoring.start_round(cast, purchase, [offer])
    say(first, subject, "@Second scorer I gave it 1")
    say(cast.lead, subject, "So you find it weak?")
    scoring.submit(first, round, {offer: [1] * 10})

    assert read(second, subject) == ["The datasheet is new"]
    assert read(cast.lead, subject) == [
        "The datasheet is new",
        "Looks weak",
        "So you find it weak?",
    ]
    assert "I gave it 1" not in web(second).get("/").text
    assert mailed() == []

    scoring.submit(second, round, {offer: [4] * 10})

    assert len(read(second, subject)) == len(read(cast.lead, subject)) == 4
    assert "I gave it 1" in web(second).get("/").text
    assert [to for to, _ in mailed()] == [second.email]


def test_a_reviewer_reads_no_comment_on_an_episode_before_their_review_is_done(cast, web, mailed):
    delivery = review_build.drawn(cast, review_build.delivered(cast, episodes=8))
    subjects = [Subject(delivery.offer, episode=each) for each in delivery.episodes.all()]
    for subject in subjects:
        say(cast.viewer, subject, "@Reviewer the label should be pouring")
    page = reverse("episode", args=[subjects[0].episode.pk])

    assert "pouring" in web(cast.approver).get(page).text
    for url in ("/", page):
        assert "pouring" not in web(cast.reviewer).get(url).text
    assert not access.readable(cast.reviewer, Comment.objects.all())
    assert mailed() == []

    review_build.work(cast.reviewer, delivery)

    assert "pouring" in web(cast.reviewer).get(page).text
    assert len(mailed()) == 8


def test_a_comment_outlives_its_episode(cast, web):
    delivery = review_build.delivered(cast, episodes=2)
    episode = delivery.episodes.first()
    say(cast.viewer, Subject(delivery.offer, episode=episode), "Two clips in one")

    episode.delete()

    page = web(cast.viewer).get(reverse("offer", args=[delivery.offer.pk])).text
    assert "On episode ep_0" in page
    assert "Two clips in one" in page


def test_a_comment_does_not_put_a_proposal_in_doubt(cast):
    purchase, [offer] = decisions.informal(cast)
    decisions.proposed(cast, purchase, [offer])
    before = decisions.next_steps(purchase)

    say(cast.approver, Subject(offer), "Why this one?")

    assert decisions.next_steps(purchase) == before


def test_more_comments_take_no_more_queries(cast, web):
    offer, browser = build.offer(cast, build.locked(cast)), web(cast.viewer)

    def queries(*authors):
        for author in authors:
            say(author, Subject(offer), f"@Viewer {len(authors)}")
        browser.get("/")
        with CaptureQueriesContext(connection) as made:
            browser.get("/")
            browser.get(reverse("offer", args=[offer.pk]))
        return len(made)

    assert queries(cast.lead) == queries(cast.lead, cast.approver, cast.reviewer)
