from django.template.loader import render_to_string

from decisions.rules.debrief import DebriefLetter
from decisions.services import debriefs
from pilots.rules import effects
from tests.decisions import build
from tests.pilots import build as pilots
from tests.procurement import vendors


def test_a_letter_gives_the_rates_behind_the_effect_on_the_policy(cast, short_records):
    offer = pilots.offer(cast)
    pilot = pilots.passed(cast, offer)
    portal = vendors.portal(cast, offer)
    build.sealed(cast, offer.purchase, [offer])

    released = debriefs.release(actor=cast.lead, offer=offer)

    sentence = effects.sentence(pilot.result.metric("policy_delta"), pilot.inputs.trials)
    assert "% → " in sentence
    assert sentence in portal.get(f"{portal.root}debrief/").text
    earlier = {name: value for name, value in released.content.items() if name != "trials"}
    assert DebriefLetter.model_validate(earlier).trials is None


def test_a_letter_says_when_the_pilot_failed_on_something_other_than_its_metrics(cast):
    passed = pilots.passed(cast, pilots.offer(cast)).result
    missed = passed.metrics[0].model_copy(update={"verdict": "fail"})
    blank = {"vendor": "", "purchase": "", "message": "", "gates": [], "lines": [], "total": None}

    def is_explained(**changes):
        pilot = passed.model_copy(update=changes)
        letter = DebriefLetter(**blank, outcome="not_awarded", pilot=pilot)
        page = render_to_string("decisions/letter.html", {"letter": letter})
        return "apart from the four metrics" in page

    assert is_explained(verdict="fail")
    assert not is_explained(verdict="fail", metrics=(missed,))
    assert not is_explained()
