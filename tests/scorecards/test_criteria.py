import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.errors import DomainError
from scorecards import access, record
from scorecards.models import SavedRubric
from tests.procurement import build as early
from tests.scorecards import build


def press(client, purchase, command, **fields):
    page = f"{purchase.get_absolute_url()}criteria/edit/"
    form = build.as_shown(client.get(page).context["form"])
    assert client.post(page, {**form, "command": command, **fields}).status_code == 302
    return access.draft(purchase)


def test_without_scoring_the_gate_levels_are_locked_alone(cast, web):
    purchase, lead = early.published(cast, approach="pilot_first"), web(cast.lead)
    root = purchase.get_absolute_url()
    with pytest.raises(DomainError, match="Lock the criteria before any offer"):
        early.offer(cast, purchase)
    press(lead, purchase, "lock", required_gates=[7, 8])
    lead.post(f"{root}criteria/lock/", {"revision": 1})
    assert (purchase.criteria.required_gates, purchase.criteria.rubric_hash) == ([7, 8], "")
    assert (record.section(purchase).rubric, record.blockers(purchase)) == (None, [])
    assert lead.get(f"{root}scoring/").status_code == 404

    press(lead, purchase, "lock", required_gates=[8])
    assert "Gate 7 is now preferred" in lead.get(f"{root}criteria/lock/").text
    amendment = {"revision": 2, "reason": "Counsel agrees"}
    assert (
        "more than wording"
        in lead.post(f"{root}criteria/lock/", amendment | {"wording_only": "on"}).text
    )
    lead.post(f"{root}criteria/lock/", amendment)
    assert (
        "Criteria version 2: gate 7 is now preferred"
        in web(cast.viewer).get(f"{root}criteria/").text
    )


def test_a_rubric_is_edited_saved_and_used_again(cast, web):
    purchase, lead = early.published(cast), web(cast.lead)
    press(lead, purchase, "start", start="scaling", best_price="40", worst_price="40")
    press(lead, purchase, "remove:operators")
    assert press(lead, purchase, "add").gaps == [
        "The weights add up to 95, and must make 100.",
        "A criterion has no name.",
        "The cost that earns a 5 must be under the cost that earns a 0.",
    ]
    own = {"own_1.name": "Support", "own_1.weight": "13", "pilot_terms.skipped": "on"}
    draft = press(lead, purchase, "scale", worst_price="90", **own)
    assert (draft.gaps, list(draft.rubric.weights)[-2:]) == ([], ["format", "own_1"])

    save = f"{purchase.get_absolute_url()}criteria/save-rubric/"
    lead.post(save, {"name": "Ours"})
    assert "is saved already" in lead.post(save, {"name": "ours"}).text
    saved, outsider = SavedRubric.objects.get(), web(cast.outsider)
    assert (saved.rubric.criteria, saved.rubric.best_price) == (draft.rubric.criteria, None)
    assert "Support" in outsider.get(f"/library/rubrics/{saved.pk}/").text

    file = outsider.get(f"/library/rubrics/{saved.pk}/file/").getvalue()
    assert outsider.post(f"/library/rubrics/{saved.pk}/remove/").status_code == 403
    lead.post(f"/library/rubrics/{saved.pk}/remove/")
    bad = SimpleUploadedFile("ours.yaml", file.replace(b"knock_out: 3", b"knock_out: 9"))
    assert (
        ", knock_out: Input should be less"
        in outsider.post("/library/rubrics/", {"file": bad}).text
    )
    outsider.post("/library/rubrics/", {"file": SimpleUploadedFile("ours.yaml", file)})
    again = press(lead, early.published(cast), "start", start=SavedRubric.objects.get().pk)
    assert again.rubric == saved.rubric


def test_the_lock_comes_after_the_spec_and_takes_what_was_checked(cast, web):
    purchase = early.started(cast)
    with pytest.raises(DomainError, match="Publish the spec"):
        build.lock(cast, purchase)
    stale = web(cast.lead).post(f"{purchase.get_absolute_url()}criteria/lock/", {"revision": 0})
    assert "changed elsewhere" in stale.context["form"].non_field_errors()[0]
