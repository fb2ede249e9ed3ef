from procurement.services import licences
from tests.procurement import build
from tests.procurement.refusals import refused


def test_a_dataset_cleared_without_conditions_needs_its_mismatch_but_no_note(cast):
    purchase = build.started(cast, tops_up_open_data=True)
    dataset = licences.add(actor=cast.lead, purchase=purchase, name="DROID")
    review = {"revision": dataset.revision, "verdict": "cleared", "licence": "CC BY 4.0"}
    with refused("Say how its robots and tasks differ from yours.", field="mismatch"):
        licences.review(actor=cast.lead, dataset=dataset, **review)
    licences.review(actor=cast.lead, dataset=dataset, mismatch="Another arm.", **review)
    stored = purchase.open_datasets.values_list("verdict", "note", "mismatch").get()
    assert stored == ("cleared", "", "Another arm.")
