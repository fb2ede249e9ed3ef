"""What publishing the spec's draft would do."""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from core.templatetags.display import day
from procurement.models import Purchase
from procurement.rules import amendments, bank_editing, needs
from procurement.rules.questions import Bank, Question
from procurement.rules.spec import Spec, changed_requirements
from procurement.selectors import defaults
from sheets.words import count


def next_bank(purchase: Purchase) -> Bank:
    """The questions, with one for each requirement that the lead added, and the spec's options.

    A limit whose new unit or kind no longer fits its question gets a new one. Other requirements
    are left alone, so a question that the lead dropped does not come back.
    """
    draft = purchase.spec_draft.document
    before = purchase.spec.document if purchase.spec else _nearest_starter(draft)
    keys = changed_requirements(before, draft)
    changed = [item for item in draft.requirements if item.key in keys]
    bank = bank_editing.without_claims_unfit_for(changed, purchase.bank)
    left_out = bank_editing.unasked(before, purchase.bank)
    unasked = bank_editing.unasked(draft, bank)
    added = [item for item in unasked if all(item.key != each.key for each in left_out)]
    bank = bank_editing.asking_for(bank, added)
    return bank_editing.with_options_of(draft, bank, defaults.standard_parts())


def new_questions(purchase: Purchase) -> list[Question]:
    return next_bank(purchase).questions[len(purchase.bank.questions) :]


def deadline_warnings(purchase: Purchase) -> list[str]:
    """On days that have passed, or that come before a purchase just begun could have a vendor."""
    today = timezone.localdate()
    weeks = 0 if purchase.spec else needs.WEEKS_TO_CONTRACT[purchase.approach]
    too_soon = (
        f"may be too soon. Choosing a vendor can take {count(weeks, 'week')}, before any work "
        "starts. Check the date and the usable hours per week."
    )
    return [
        f"The deadline under “{heading}”, {day(deadline)}, "
        + ("has passed. Change it before you publish." if deadline < today else too_soon)
        for heading, deadline in needs.past_deadlines(
            purchase.spec_draft.document, today + timedelta(weeks=weeks)
        )
    ]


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
