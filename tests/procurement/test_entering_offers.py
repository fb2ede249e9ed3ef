import pytest

from core.errors import DomainError
from core.models import Entry
from procurement.forms.offers import AnswersForm
from procurement.models import Offer, Vendor
from procurement.selectors import offer_eligibility, offer_events
from procurement.services import links, offers
from tests.procurement import build, vendors
from tests.procurement.vendors import portal, submit, typed

AUTOSAVE = {"X-Autosave": "1"}


def test_vendors_are_added_once_shared_between_purchases_and_removed_only_if_untouched(cast, api):
    lead, first, second = api(cast.lead), build.started(cast), build.started(cast)
    listing = f"/api/v1/purchases/{first.pk}/offers/"
    added = lead.post(listing, {"name": " Arcline   Robotics"}).json()
    assert lead.post(listing, {"name": "ARCLINE ROBOTICS"}).json()["error"]["fields"] == {
        "name": "Arcline Robotics is already in this purchase."
    }
    invited = offers.add_vendor(actor=cast.lead, purchase=second, name="arcline robotics")
    assert Vendor.objects.count() == 1
    links.grant(actor=cast.lead, offer=invited)
    path = f"/api/v1/offers/{invited.pk}/"
    assert lead.put(path, {"contact_email": "a@example.com"}).status_code == 200
    assert lead.delete(path).status_code == 400
    assert lead.delete(f"/api/v1/offers/{added['id']}/").status_code == 204
    assert [(o.pk, o.contact_email) for o in Offer.objects.all()] == [(invited.pk, "a@example.com")]


def test_criteria_come_before_any_offer(cast):
    with pytest.raises(DomainError, match="Publish the spec"):
        build.offer(cast, build.started(cast))
    with pytest.raises(DomainError, match="Lock the criteria"):
        build.offer(cast, build.published(cast))
    assert build.offer(cast, build.published(cast, approach="informal")).is_received


def test_a_draft_is_the_leads_alone_until_it_is_recorded_once(cast, web):
    offer = offers.add_vendor(actor=cast.lead, purchase=build.locked(cast), name="Tessera Data")
    lead, enter = web(cast.lead), f"/offers/{offer.pk}/enter/"
    slip = typed(committed_yield="140", residency="Draftland") | {"replaces": 0}
    assert lead.post(enter, slip, headers=AUTOSAVE).json() == {"revision": 1}
    assert lead.post(enter, slip | {"currency": "EUR"}, headers=AUTOSAVE).status_code == 400
    assert lead.get(enter).context["form"]["answer-streams"].value() == build.ANSWERS["streams"]
    assert "Draftland" in lead.get(enter).text
    vendor = portal(cast, offer)
    others = web(cast.viewer).get(offer.get_absolute_url()), vendor.get(f"{vendor.root}offer/")
    assert ["Draftland" in page.text for page in others] == [False, False]
    assert "Give a percentage from 0 to 100." in lead.post(enter, slip).text

    form = typed(1, committed_yield="") | {"replaces": 0}
    assert [lead.post(enter, form).status_code for _ in range(2)] == [302, 302]
    page = lead.get(offer.get_absolute_url())
    assert (offer.revisions.get().source, offer.drafts.count()) == ("typed", 0)
    assert [line.value for line in page.context["answers"][0].lines] == [""]
    assert "Entered by the buyer" in page.text


def test_a_negotiated_price_needs_a_reason_and_reopens_only_what_it_touches(cast, web):
    offer, lead = build.offer(cast, build.locked(cast)), web(cast.lead)
    enter, before = f"/offers/{offer.pk}/enter/", offer.current.entered_at
    form = typed(capture_rate="36") | {"replaces": 1}
    assert "Give the reason" in lead.post(enter, form).text
    page = lead.post(enter, form | {"reason": "Volume discount"}, follow=True)
    assert page.context["history"][0][1] == [
        ("Capture, standard tasks", "USD\xa040.00", "USD\xa036.00")
    ]
    other_tab = typed(capture_rate="38") | {"replaces": 1, "reason": "Older news"}
    assert "The offer was changed elsewhere" in lead.post(enter, other_tab).text
    assert offer_eligibility.reopened_criteria(Offer.objects.get(), since=before) == {"price"}


def test_reconfirming_clears_stale_answers_and_keeps_who_entered_them(cast, web, api):
    purchase = build.locked(cast)
    rang, confirms = build.offer(cast, purchase), build.offer(cast, purchase, "Tessera Data")
    path, reason = f"/api/v1/offers/{rang.pk}/reconfirmation/", {"reason": "By phone"}
    assert api(cast.lead).post(path, reason).status_code == 400
    build.amended(cast, purchase)
    page = web(cast.lead).get(f"/offers/{rang.pk}/reconfirm/")
    assert [answer.question.key for answer in page.context["stale"]] == ["sync"]
    assert api(cast.lead).post(path, reason).status_code == 201
    vendor = portal(cast, confirms)
    vendor.post(f"{vendor.root}offer/reconfirm/", typed() | {"spec_version": 2})
    assert [
        (
            offer_eligibility.stale_questions(o),
            o.current.source,
            o.current.entered_by,
            o.answers.values,
        )
        for o in Offer.objects.all()
    ] == [(set(), "typed", cast.lead, build.ANSWERS), (set(), "typed", None, build.ANSWERS)]


def test_a_new_price_does_not_quietly_clear_a_stale_answer(cast, web):
    purchase, lead = build.locked(cast), web(cast.lead)
    offer = build.offer(cast, purchase)
    build.amended(cast, purchase)
    path = f"/offers/{offer.pk}/enter/"
    form = typed(capture_rate="36") | {"replaces": 1, "reason": "Second round"}

    refused = lead.post(path, form)
    assert "These answers need reconfirming: Synchronisation." in refused.text
    assert ('value="36"' in refused.text, 'name="confirms_stale"' in refused.text) == (True, True)
    assert offer_eligibility.stale_questions(Offer.objects.get()) == {"sync"}

    assert lead.post(path, form | {"confirms_stale": "on"}).status_code == 302
    assert offer_eligibility.stale_questions(Offer.objects.get()) == set()
    assert "and reconfirmed its stale answers" in Entry.objects.latest("pk").text


def test_the_leads_draft_outlives_a_reconfirmation_that_changes_nothing(cast, web):
    purchase = build.locked(cast)
    offer, lead = build.offer(cast, purchase), web(cast.lead)
    path = f"/offers/{offer.pk}/enter/"
    lead.post(path, typed(capture_rate="36.5") | {"replaces": 1}, headers=AUTOSAVE)
    build.amended(cast, purchase)
    vendor = portal(cast, offer)
    vendor.post(f"{vendor.root}offer/reconfirm/", typed() | {"spec_version": 2})
    assert (offer.revisions.count(), 'value="36.5"' in lead.get(path).text) == (2, True)


def test_typing_cannot_overwrite_a_sealed_offer_and_is_explained_after_the_deadline(cast, api):
    purchase, lead = build.locked(cast), api(cast.lead)
    sealed, mailed, late = vendors.issued(cast, purchase, "Sealed", "Mailed", "Late")
    submit(portal(cast, sealed))

    def enter(offer, **more):
        body = {"answers": {"currency": "USD", "values": build.ANSWERS}, **more}
        return lead.post(f"/api/v1/offers/{offer.pk}/revisions/", body).json()

    assert enter(sealed)["error"]["message"] == "The offer from Sealed is sealed."
    vendors.opened(cast, purchase)
    assert list(enter(mailed)["error"]["fields"]) == ["reason"]
    enter(mailed, reason="In my inbox since Monday")
    enter(late, reason="Worth a look", late=True)
    assert [offer.lateness for offer in Offer.objects.all()] == ["", "", "after_opening"]
    assert [entry.summary for entry in offer_events.recorded_entries(purchase)[2:]] == [
        "took in the offer of Mailed after the opening, as one that had arrived in time",
        "took in the offer of Late after the opening, as a late offer",
    ]


@pytest.mark.parametrize("committed", ["0", ""])
def test_a_yield_of_nothing_or_left_blank_gives_words_and_no_cost(cast, web, committed):
    offer = build.offer(cast, build.locked(cast), committed_yield=committed, rejection_rate="")
    page = web(cast.lead).get(offer.get_absolute_url()).text
    assert ("Not ranked" in page, "per usable hour at" in page) == (True, False)


def test_the_form_reads_the_spec_once_however_many_questions_it_asks(
    cast, django_assert_num_queries
):
    offer = offers.add_vendor(actor=cast.lead, purchase=build.locked(cast), name="Arcline")
    with django_assert_num_queries(1):
        form = AnswersForm(None, offer=offer)
    assert form["answer-sync_error"].help_text == "Spec: at most 10\N{NO-BREAK SPACE}ms"
