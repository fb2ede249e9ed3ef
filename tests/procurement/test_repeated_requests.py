"""A request that is sent twice, as after a lost reply, takes effect once."""

from procurement.models import Offer
from procurement.rules.rate_card import CostAdjustment
from procurement.selectors import defaults
from procurement.services import banks, clarifications, costs, drafts, offers, spec_notes, team
from tests.core.unchanged import unchanged
from tests.procurement import build, vendors


def twice(service, **given):
    service(**given)
    with unchanged():
        service(**given)


def test_saving_a_bank(cast):
    stored = banks.create(actor=cast.lead, bank=defaults.bank())
    bank = defaults.bank().model_copy(update={"title": "Our own"})
    twice(banks.save, actor=cast.lead, stored=stored, bank=bank, revision=stored.revision)
    stored.refresh_from_db()
    assert stored.document == bank


def test_choosing_the_questions_before_the_spec_is_published(cast):
    purchase, bank = build.started(cast), defaults.bank("outsourced-qa")
    twice(banks.set_questions, actor=cast.lead, purchase=purchase, bank=bank, revision=1)
    purchase.refresh_from_db()
    assert purchase.bank == bank


def test_giving_a_role(cast):
    purchase = build.started(cast)
    twice(team.set_roles, actor=cast.lead, purchase=purchase, person=cast.viewer, roles=["scorer"])
    assert [item.role for item in purchase.memberships.filter(person=cast.viewer)] == ["scorer"]


def test_resolving_a_comment(cast):
    comment = spec_notes.comment(actor=cast.viewer, purchase=build.started(cast), text="Depth?")
    twice(spec_notes.resolve, actor=cast.lead, comment=comment)
    comment.refresh_from_db()
    assert comment.resolved_by == cast.lead


def test_untying_a_release(cast):
    version = build.published(cast).spec
    release = spec_notes.tie_release(actor=cast.lead, version=version, name="Picker 2")
    twice(spec_notes.untie_release, actor=cast.lead, release=release)
    assert not version.releases.exists()


def test_setting_a_question_aside(cast):
    (offer,) = vendors.issued(cast, build.locked(cast), "Corvid Data")
    asked = clarifications.ask(offer=Offer.objects.get(pk=offer.pk), question="Who else bids?")
    twice(clarifications.set_aside, actor=cast.lead, clarification=asked)
    assert offer.clarifications.get().is_set_aside


def test_changing_a_contact(cast):
    offer = offers.add_vendor(actor=cast.lead, purchase=build.started(cast), name="Corvid Data")
    contact = {"contact_name": "Sales", "contact_email": "sales@example.com"}
    twice(offers.set_contact, actor=cast.lead, offer=offer, **contact)
    assert Offer.objects.values(*contact).get() == contact


def test_adjusting_a_cost(cast):
    offer, adjustment = build.offer(cast, build.locked(cast)), CostAdjustment(assumed_yield="0.5")
    twice(costs.adjust, actor=cast.lead, offer=offer, adjustment=adjustment, reason="A new rig")
    assert offer.cost_adjustments.get().content == adjustment.to_json()


def test_discarding_the_buyers_draft_which_leaves_the_vendors(cast):
    (offer,) = vendors.issued(cast, build.locked(cast), "Corvid Data")
    offer = Offer.objects.get(pk=offer.pk)
    theirs, ours = {"answer-capture_rate": ["40"]}, {"answer-capture_rate": ["45"]}
    drafts.save_as_vendor(offer=offer, typed=theirs, revision=0)
    drafts.save_as_buyer(actor=cast.lead, offer=offer, typed=ours, revision=0, replaces=0)
    twice(drafts.discard_as_buyer, actor=cast.lead, offer=offer)
    assert list(offer.drafts.values_list("by_vendor", "typed")) == [(True, theirs)]
