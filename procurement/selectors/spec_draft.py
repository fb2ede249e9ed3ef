"""What publishing the spec's draft would do."""

from collections.abc import Collection

from procurement.models import Purchase
from procurement.rules import amendments, bank_editing
from procurement.rules.questions import Bank, Question
from procurement.rules.spec import Spec
from procurement.selectors import defaults


def next_bank(purchase: Purchase) -> Bank:
    """The questions, with one for each requirement that the lead added, and the spec's options.

    Older requirements are left alone, so a question that the lead dropped does not come back.
    """
    draft = purchase.spec_draft.document
    before = purchase.spec.document if purchase.spec else _nearest_starter(draft)
    unasked = bank_editing.unasked(draft, purchase.bank)
    added = [item for item in unasked if not before.requirement(item.key)]
    bank = bank_editing.asking_for(purchase.bank, added)
    return bank_editing.with_options_of(draft, bank, defaults.standard_parts())


def new_questions(purchase: Purchase) -> list[Question]:
    return next_bank(purchase).questions[len(purchase.bank.questions) :]


def impact(purchase: Purchase, also: Collection[str] = ()) -> amendments.AmendmentImpact:
    """Against the version in force. A question that gains an option is affected too."""
    assert purchase.spec is not None
    bank = next_bank(purchase)
    changed = [item.key for item in bank.questions if item not in purchase.bank.questions]
    old, new = purchase.spec.document, purchase.spec_draft.document
    return amendments.impact(old, new, bank, [*also, *changed])


def _nearest_starter(spec: Spec) -> Spec:
    """A purchase does not keep which starter it began with."""
    keys = {item.key for item in spec.requirements}
    starters = map(defaults.starter, defaults.STARTERS)
    return min(starters, key=lambda each: len(keys ^ {item.key for item in each.requirements}))
