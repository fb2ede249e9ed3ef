from procurement.services import licences


def reviewed(cast, purchase, name="DROID"):
    """An open dataset that is cleared with conditions."""
    dataset = licences.add(actor=cast.lead, purchase=purchase, name=name)
    licences.review(
        actor=cast.lead,
        dataset=dataset,
        revision=dataset.revision,
        verdict="conditional",
        licence="The licence in the dataset's repository",
        note="Credit the authors in the model card.",
        mismatch="Another arm, and no totes.",
    )
    return dataset
